-- The comment on a table.
--
-- Reads: the catalog. Yields: comment.

SELECT obj_description(pg_class.oid, 'pg_class') AS comment
FROM pg_class
JOIN pg_namespace ON pg_namespace.oid = relnamespace
WHERE CAST([current_database(), nspname, relname] AS TEXT[]) = [$name]
