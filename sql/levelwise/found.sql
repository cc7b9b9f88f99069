-- The frequent itemsets of all the levels.
--
-- A connection may sort descending by default, and sqlglot drops a plain 'ASC'; hence the cast.
-- Reads: levels. Yields: codes (ascending), count.

SELECT list_sort(codes, CAST('ASC' AS TEXT)) AS codes, count
FROM levels
WHERE codes IS NOT NULL
