-- The patterns with the value and the customers of their itemsets.
--
-- Reads: rows, worth. Yields: the columns of both.

SELECT $columns
FROM rows
JOIN worth ON worth.id = rows.id
WHERE $has_customers
