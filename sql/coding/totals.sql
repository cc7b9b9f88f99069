-- Count the baskets, and turn the thresholds into one minimum count.
--
-- The minimum count is the least c with c / baskets >= the support. The product only gives a
-- guess, which can be one off: in floating point, 0.28 * 25 is over 7.
-- Reads: lines. Yields one row: baskets, lines, keyless_lines, threshold.

WITH sizes AS (
  SELECT
    count(DISTINCT basket) AS baskets,
    count(basket) AS lines,
    count(*) - count(basket) AS keyless_lines,
    CAST(ceil($min_support * count(DISTINCT basket)) AS BIGINT) AS guess
  FROM lines
)
SELECT
  baskets,
  lines,
  keyless_lines,
  greatest(
    $min_count,
    CASE
      WHEN CAST(guess - 1 AS DOUBLE) / nullif(baskets, 0) >= $min_support THEN guess - 1
      WHEN CAST(guess AS DOUBLE) / nullif(baskets, 0) >= $min_support THEN guess
      ELSE guess + 1
    END
  ) AS threshold
FROM sizes
