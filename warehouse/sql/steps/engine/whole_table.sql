FROM query_table($name);
