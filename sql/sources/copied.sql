-- Each basket with its items as JSON, to be copied to another engine. Few long rows travel fastest.
--
-- Reads: lines. Yields: basket, items.

SELECT $basket AS basket, array_to_json(list($item)) AS items
FROM lines
GROUP BY lines.basket
