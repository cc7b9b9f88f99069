-- Refuse at once where long baskets prove that there are too many results.
--
-- The proof is enough equal baskets that are too long, or one basket with too many pairs.
-- Reads: holdings, basket_sizes, limits, items. Yields one row: too_long, message.

WITH long_baskets AS (
  SELECT list_sort(list(code), CAST('ASC' AS TEXT)) AS codes
  FROM holdings
  WHERE number IN (SELECT number FROM basket_sizes JOIN limits ON size >= too_long)
  GROUP BY number
),
equal_baskets AS (
  SELECT count(*) - max(threshold) AS spare_copies
  FROM long_baskets
  JOIN items ON items.code = long_baskets.codes[1]
  WHERE $is_unanchored
  GROUP BY codes
)
SELECT
  CASE
    WHEN (SELECT max(spare_copies) FROM equal_baskets) >= 0
      OR $is_unanchored AND $max_length > 1
      AND (SELECT max(size * (size - 1) // 2) FROM basket_sizes) > $max_results
    THEN CAST(error(message) AS BIGINT)
    ELSE too_long
  END AS too_long,
  message
FROM limits
