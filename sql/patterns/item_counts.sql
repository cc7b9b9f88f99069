-- The baskets that hold each item.
--
-- Reads: lines, items. Yields: code, baskets.

SELECT items.code, count(DISTINCT lines.basket) AS baskets
FROM lines
JOIN items ON items.item = lines.item AND items.grp = lines.grp
GROUP BY items.code
