-- The frequent itemsets of the level before.
--
-- Reads: a level. Yields: the columns of frequent.

SELECT * EXCLUDE (word, bits)
FROM $level
WHERE word IS NULL
