-- Refuse at once where long baskets prove that there are too many results.
--
-- The proof is enough equal baskets that are too long, or one basket with too many pairs.
-- Reads: holdings, basket_sizes, limits, totals. Yields one row: too_long, message.

WITH long_baskets AS (
  SELECT list_sort(list(code), CAST('ASC' AS TEXT)) AS codes
  FROM holdings
  WHERE number IN (SELECT number FROM basket_sizes JOIN limits ON size >= too_long)
  GROUP BY number
),
equal_baskets AS (
  SELECT count(*) AS copies FROM long_baskets GROUP BY codes
)
SELECT
  CASE
    WHEN (SELECT max(copies) FROM equal_baskets) >= (SELECT threshold FROM totals)
      OR $max_length > 1 AND (SELECT max(size * (size - 1) // 2) FROM basket_sizes) > $max_results
    THEN CAST(error(message) AS BIGINT)
    ELSE too_long
  END AS too_long,
  message
FROM limits
