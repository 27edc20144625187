-- A table's files, read by its declared columns: one that a file lacks is null. Both arguments are JSON.
CREATE MACRO read_table(files, declared) AS TABLE
FROM read_parquet(
    files::JSON::VARCHAR[],
    schema = declared::JSON::MAP(VARCHAR, STRUCT(name VARCHAR, type VARCHAR, default_value VARCHAR)),
    hive_partitioning = false  -- or else a folder named like `a=b` is taken for a column
);
