-- The order lines to mine: one row for each basket key and item of the source.
--
-- Reads: the source. Yields: basket, item.

SELECT $basket AS basket, $item AS item, $more
FROM $source
WHERE $condition
