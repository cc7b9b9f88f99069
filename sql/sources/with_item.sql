-- The order lines with another item: its category, or none where it is excluded.
--
-- Reads: lines. Yields: its columns.

SELECT grp, basket, $item AS item, $carried
FROM lines
