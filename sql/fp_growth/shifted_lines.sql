-- The order lines as integers, without the rare items, for basket keys that lie close together.
--
-- Reads: lines, items. Yields: number, rank.

SELECT CAST(CAST(lines.basket AS BIGINT) - $lowest AS INT) AS number, items.rank
FROM lines
JOIN items ON items.item = lines.item AND items.grp = lines.grp
WHERE lines.basket IS NOT NULL
