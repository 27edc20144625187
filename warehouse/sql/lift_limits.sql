RESET memory_limit;
RESET threads;
