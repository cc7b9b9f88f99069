-- Number the rows of a stored result.
--
-- Reads: the result. Yields: basket (the row's number), and its columns.

SELECT row_id() AS basket, $columns
FROM $source
