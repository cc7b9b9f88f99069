-- The most frequent itemsets. The order of their items decides between equal counts.
--
-- Reads: rows. Yields: the columns of rows, and place.

SELECT *
FROM (
  SELECT *, row_number() OVER (PARTITION BY grp ORDER BY count DESC, codes ASC) AS place
  FROM rows
  WHERE len(codes) >= $min_length
) AS placed
WHERE place <= $top
