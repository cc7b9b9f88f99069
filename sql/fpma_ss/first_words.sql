-- The words of the matrix with a basket that is long enough for the next level.
--
-- Reads: matrix, baskets, previous. Yields: the columns of matrix.

SELECT *
FROM matrix
WHERE word * 63 < (
  SELECT count(*) FROM baskets WHERE cardinality > (SELECT max(len(codes)) FROM previous)
)
