SELECT rate(rotten, rechecked) AS rate
FROM (SELECT count(gone_as) AS rotten, count(*) AS rechecked FROM pairs GROUP BY site);
