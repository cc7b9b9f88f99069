-- Each basket with its columns as JSON, to be copied to another engine. Few long rows travel fastest.
--
-- Reads: lines. Yields: basket, and a list for each other column.

SELECT $basket AS basket, $lists
FROM lines
GROUP BY lines.basket
