-- The range of integer basket keys. Keys that lie close together need no numbering.
--
-- Reads: lines. Yields one row: lowest, highest.

SELECT min(basket) AS lowest, max(basket) AS highest
FROM lines
