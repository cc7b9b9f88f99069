-- The comment on a table.
--
-- Reads: the catalog. Yields: comment.

SELECT comment
FROM duckdb_tables()
WHERE [database_name, schema_name, table_name] = [$name]
