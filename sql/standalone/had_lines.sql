-- One basket, from a list of its items. A line with no item keeps it even if the list is empty.
--
-- Reads: nothing. Yields: basket, item.

SELECT
  1 AS basket,
  {'bytes': if(typeof(item) = 'VARCHAR', encode(CAST(item AS TEXT)), NULL), 'value': item} AS item
FROM (SELECT unnest([have], recursive := TRUE) AS item UNION ALL SELECT NULL)
