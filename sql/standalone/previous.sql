-- The frequent itemsets of the level before.
--
-- Reads: level. Yields: the columns of frequent.

SELECT id, parent, code, rank, codes, count, threshold
FROM $level
WHERE word IS NULL
