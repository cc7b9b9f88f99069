-- The tables and views in sight, in the order in which a bare name finds them.
--
-- Reads: the catalog. Yields: database, schema, name, is_table, distance.

SELECT
  table_catalog,
  table_schema,
  table_name,
  table_type <> 'VIEW' AS is_table,
  CASE
    WHEN table_catalog = 'temp' THEN 0
    WHEN table_catalog <> current_database() THEN 3
    WHEN table_schema <> current_schema() THEN 2
    ELSE 1
  END AS distance
FROM information_schema.tables
ORDER BY distance ASC, table_catalog ASC, table_schema ASC, table_name ASC
