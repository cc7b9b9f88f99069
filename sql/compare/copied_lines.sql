-- The order lines in types that an Arrow file can hold: each key and each item as its number.
--
-- Reads: lines, baskets, items. Yields: basket, item.

SELECT baskets.number AS basket, items.code AS item
FROM lines
JOIN baskets ON baskets.basket = lines.basket
LEFT JOIN items ON items.item = lines.item
