-- The ones of the binary matrix (Table 8 of the paper): which basket holds which item.
--
-- Reads: lines. Yields: basket, item.

SELECT DISTINCT grp, basket, item
FROM lines
WHERE basket IS NOT NULL AND item IS NOT NULL
