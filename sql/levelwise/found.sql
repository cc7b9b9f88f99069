-- The frequent itemsets of all the levels.
--
-- Reads: each level. Yields: codes (ascending), count.

SELECT list_sort(codes, 'ASC') AS codes, count
FROM $levels
WHERE codes IS NOT NULL
