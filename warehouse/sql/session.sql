SET TimeZone = 'UTC';
SET enable_progress_bar = false;
SET threads = least(current_setting('threads'), $max_threads);
