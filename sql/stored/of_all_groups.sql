-- The lines with no regard to groups.
--
-- Reads: lines. Yields: basket, item.

SELECT basket, item
FROM lines
