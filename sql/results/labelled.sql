-- The result, with the items in place of their codes.
--
-- Reads: coded, and a list of each dictionary. Yields: the columns of the result.

SELECT $columns
FROM coded
CROSS JOIN (SELECT $lists) AS listed
ORDER BY $order
