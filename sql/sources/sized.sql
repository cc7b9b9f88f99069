-- The order lines of the baskets that are of a wanted size.
--
-- Reads: lines, left_out. Yields: basket, item.

SELECT lines.*
FROM lines
ANTI JOIN left_out ON left_out.basket = lines.basket AND left_out.grp = lines.grp
