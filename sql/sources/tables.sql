-- The tables and views in sight.
--
-- Reads: the catalog. Yields: database, schema, name, is_table, distance.

SELECT
  *,
  CASE
    WHEN database_name = 'temp' THEN 0
    WHEN database_name <> current_database() THEN 3
    WHEN schema_name <> current_schema() THEN 2
    ELSE 1
  END AS distance
FROM (
  SELECT database_name, schema_name, table_name, TRUE AS is_table FROM duckdb_tables()
  UNION ALL
  SELECT database_name, schema_name, view_name, FALSE FROM duckdb_views() WHERE NOT internal
)
