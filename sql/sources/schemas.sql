-- The schemas in which a table could be made, the current one first.
--
-- Reads: the catalog. Yields: database, schema, is_current_database.

SELECT database_name, schema_name, database_name = current_database() AS is_current_database
FROM duckdb_schemas()
WHERE database_name NOT IN ('system', 'temp')
ORDER BY is_current_database DESC, schema_name = current_schema() DESC
