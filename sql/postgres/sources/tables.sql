-- The tables and views in sight. Those on the search path are nearer.
--
-- Reads: the catalog. Yields: database, schema, name, is_table, distance.

SELECT
  current_database(),
  spaces.nspname,
  tables.relname,
  tables.relkind IN ('r', 'p') AS is_table,
  if(pg_table_is_visible(tables.oid), 1, 2) AS distance
FROM pg_catalog.pg_class AS tables
JOIN pg_catalog.pg_namespace AS spaces ON spaces.oid = tables.relnamespace
WHERE tables.relkind IN ('r', 'p', 'v', 'm', 'f')
  AND spaces.nspname NOT IN ('pg_catalog', 'information_schema')
  AND NOT pg_is_other_temp_schema(spaces.oid)
