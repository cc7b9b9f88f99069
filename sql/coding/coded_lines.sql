-- The order lines as integers, without the rare items.
--
-- Reads: lines, baskets, items. Yields: number, code, rank.

SELECT baskets.number, items.code, items.rank
FROM lines
JOIN items ON items.item = lines.item AND items.grp = lines.grp
JOIN baskets ON baskets.basket = lines.basket AND baskets.grp = lines.grp
