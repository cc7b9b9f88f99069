-- The range of integer basket keys. Keys that lie close together need no numbering.
--
-- Reads: lines. Yields one row: lowest, highest, distinct_keys.

SELECT min(basket) AS lowest, max(basket) AS highest, $distinct_keys AS distinct_keys
FROM lines
