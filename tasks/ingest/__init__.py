"""From citation logs to log rows."""
