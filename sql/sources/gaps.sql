-- How many lines lack what they should have in one column.
--
-- Reads: lines. Yields one row: lines.

SELECT count(*) AS lines
FROM lines
WHERE basket IS NOT NULL AND item IS NOT NULL AND $column IS NULL
