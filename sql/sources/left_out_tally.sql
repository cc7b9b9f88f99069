-- How many baskets were left out for their size.
--
-- Reads: left_out. Yields one row: baskets.

SELECT count(*) AS baskets
FROM left_out
