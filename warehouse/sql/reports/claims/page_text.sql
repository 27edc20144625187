SELECT arg_max(text, judge_version) AS text FROM pages WHERE fetch_id = $fetch_id;
