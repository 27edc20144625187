SELECT rate(rotten, rechecked) AS rate
FROM (SELECT count(unreadable_now) AS rotten, count(*) AS rechecked FROM pairs GROUP BY site);
