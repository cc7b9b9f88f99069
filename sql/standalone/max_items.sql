-- The most suggestions for a basket, or an error that names the wrong argument.
--
-- Reads: nothing. Yields one value.

SELECT
  CASE
    WHEN $has_several_keys THEN error('basket_column is one column. Make a view with one key.')
    WHEN (TRY_CAST($max_items AS DOUBLE) BETWEEN 1 AND 1e9 AND TRY_CAST($max_items AS DOUBLE) % 1 = 0)
      IS NOT TRUE
    THEN error('max_items must be a whole number of at least 1.')
    ELSE TRY_CAST($max_items AS INT)
  END
