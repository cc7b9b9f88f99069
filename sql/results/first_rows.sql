-- The first rows in the sort order.
--
-- Reads: coded. Yields: the columns of coded.

SELECT *
FROM coded
ORDER BY $order
LIMIT $limit
