-- One level in one relation: its frequent itemsets, and the covers that the next level starts from.
--
-- Reads: frequent, covers. Yields: the columns of frequent, word, bits.

SELECT * FROM frequent
UNION ALL BY NAME
SELECT * FROM covers
