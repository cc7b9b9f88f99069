-- The frequent itemsets with their support.
--
-- Reads: found, totals. Yields: items (as codes), length, count, support.

SELECT
  codes AS items,
  CAST(len(codes) AS INT) AS length,
  count,
  CAST(count AS DOUBLE) / baskets AS support
FROM found
CROSS JOIN totals
WHERE len(codes) >= $min_length
