-- Turn the thresholds into one minimum count.
--
-- The minimum count is the least c with c / baskets >= the support. The product only gives a
-- guess, which can be one off: in floating point, 0.28 * 25 is over 7.
-- Reads: sizes. Yields a row for each group: baskets, lines, keyless_lines, threshold.

SELECT
  grp,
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
FROM (SELECT *, CAST(ceil($min_support * baskets) AS BIGINT) AS guess FROM sizes) AS guessed
