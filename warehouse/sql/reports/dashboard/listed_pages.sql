SELECT DISTINCT fetch_id, judge_version FROM listed WHERE position < $most;
