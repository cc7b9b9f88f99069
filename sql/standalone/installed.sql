-- The macros in the current schema that have our names.
--
-- Reads: the catalog. Yields: name, comment.

SELECT DISTINCT function_name, comment
FROM duckdb_functions()
WHERE database_name = current_database()
  AND schema_name = current_schema()
  AND lower(function_name) IN ($names)
ORDER BY function_name ASC
