-- The order lines of some baskets.
--
-- Reads: lines, holders. Yields: the columns of lines.

SELECT lines.*
FROM lines
JOIN holders ON holders.basket = lines.basket AND holders.grp = lines.grp
