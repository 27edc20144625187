"""The store: Parquet files, their commit log, and the SQL over them."""
