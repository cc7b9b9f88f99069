-- What each basket has of the items that the rules know.
--
-- Reads: lines, items, baskets. Yields: number, code.

SELECT baskets.number, items.code
FROM lines
JOIN items ON items.item = lines.item
JOIN baskets ON baskets.basket = lines.basket
