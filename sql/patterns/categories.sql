-- A number for each item's category. Items with none share a number.
--
-- Reads: attribute. Yields: code, category.

SELECT code, CAST(dense_rank() OVER (ORDER BY item ASC) AS INT) AS category
FROM attribute
