-- The rows of some itemsets.
--
-- Reads: rows, chosen. Yields: the columns of rows.

SELECT *
FROM rows
WHERE $column IN (SELECT id FROM chosen)
