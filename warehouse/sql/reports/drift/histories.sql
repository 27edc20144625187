SELECT history, count(*) AS citations FROM histories WHERE kind = $kind GROUP BY history;
