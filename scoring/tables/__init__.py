"""From bytes to a table: containers, text, Parquet and workbooks."""
