-- The most decimal places in a column.
--
-- Reads: copied. Yields one row: scale.

SELECT coalesce(max(length(split_part($text, '.', 2))), 0) AS scale
FROM copied
