-- The order lines as they are, to be coded in Python.
--
-- Reads: lines. Yields: basket, item.

SELECT grp, basket, item
FROM lines
