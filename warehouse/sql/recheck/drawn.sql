SELECT count(DISTINCT url) FILTER (is_drawn) AS urls, coalesce(bool_or(NOT is_drawn), false) AS some_are_left FROM draw;
