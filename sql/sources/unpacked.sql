-- The order lines of baskets that came with their columns as JSON.
--
-- Reads: baskets. Yields: basket, and each other column.

SELECT basket, $columns
FROM baskets
