-- The lines of the baskets that are mined.
--
-- Reads: lines, placed. Yields: basket, item.

SELECT lines.basket, lines.item
FROM lines
JOIN placed ON placed.basket = lines.basket
WHERE NOT placed.is_test
