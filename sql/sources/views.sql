-- The definition of each view.
--
-- Reads: the catalog. Yields: name, sql.

SELECT view_name, sql
FROM duckdb_views()
WHERE NOT internal
