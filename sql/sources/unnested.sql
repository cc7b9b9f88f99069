-- The order lines of a list column. An empty list is still a basket, and leaves a line with no item.
--
-- Reads: lists. Yields: basket, item.

SELECT basket, $item AS item, $carried
FROM (
  SELECT basket, unnest(if(len(item) > 0, item, [NULL])) AS item, $carried FROM lists
) AS members
