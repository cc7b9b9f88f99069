-- Rows that came from another engine, with the item in its own type again.
--
-- Reads: copied. Yields: the columns of copied, and item.

SELECT $columns, $item AS item
FROM copied
