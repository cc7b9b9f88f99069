-- The order lines with the category that the lookup gives for their item.
--
-- Reads: lines, levels. Yields: the columns of lines, and level.

SELECT lines.*, levels.attribute AS level
FROM lines
LEFT JOIN levels ON levels.item = lines.item
