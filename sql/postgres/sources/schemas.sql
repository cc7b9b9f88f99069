-- The schemas in which a table could be made, the current one first.
--
-- Reads: the catalog. Yields: database, schema, is_current_database.

SELECT current_database(), nspname, TRUE AS is_current_database
FROM pg_catalog.pg_namespace
WHERE nspname <> 'information_schema' AND NOT starts_with(nspname, 'pg_')
ORDER BY nspname = current_schema() DESC
