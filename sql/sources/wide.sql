-- Each cell is the item `column=value`.
--
-- Reads: cells. Yields: basket, item.

SELECT basket, (name || '=' || text) COLLATE "C" AS item, $carried
FROM cells
