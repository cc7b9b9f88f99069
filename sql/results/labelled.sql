-- The result, with the items in place of their codes.
--
-- Reads: coded, items. Yields: the columns of coded.

SELECT $columns
FROM coded
CROSS JOIN (SELECT list($label ORDER BY code ASC) AS labels FROM items) AS listed
ORDER BY $order
