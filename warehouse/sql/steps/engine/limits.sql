SET memory_limit = '400MB';  -- larger work spills to a temporary folder
SET threads = least(current_setting('threads'), 4);  -- each thread needs its share of that memory
SET allocator_background_threads = true;  -- or else an idle database keeps the memory of its last query
