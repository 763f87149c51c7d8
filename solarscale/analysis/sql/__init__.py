"""SQL queries over an atlas with DuckDB, and writing their results."""
