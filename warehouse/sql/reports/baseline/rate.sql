SELECT rate(hits, trials) AS rate FROM (SELECT count_if(is_hit) AS hits, count(*) AS trials FROM trial_rows GROUP BY site);
