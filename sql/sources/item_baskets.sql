-- How many baskets hold an item.
--
-- Reads: lines. Yields one row: baskets.

SELECT count(*) AS baskets
FROM (SELECT DISTINCT grp, basket FROM lines WHERE basket IS NOT NULL AND $condition) AS holders
