-- The rows that counting the pairs would join.
--
-- Reads: basket_sizes. Yields one row: work.

SELECT coalesce(sum(size * (size - 1) / 2), 0) AS work
FROM basket_sizes
