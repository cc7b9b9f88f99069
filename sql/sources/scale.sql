-- The most decimal places of any item.
--
-- Reads: copied. Yields one row: scale.

SELECT coalesce(max(length(split_part(text, '.', 2))), 0) AS scale
FROM copied
