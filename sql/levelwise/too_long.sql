-- Find the length at which one itemset has more subsets than the result may hold.
--
-- The binomial coefficients come from logarithms, hence the rounding.
-- Reads: refusal. Yields one row: too_long, message.

WITH binomials AS (
  SELECT n, sum(ln(CAST(n - k + 1 AS DOUBLE) / k)) OVER (PARTITION BY n ORDER BY k ASC) AS log
  FROM (SELECT unnest(generate_series(1, 300)) AS n) AS sizes
  JOIN (SELECT unnest(generate_series(1, 32)) AS k) AS lengths ON k <= n AND k <= $max_length
),
too_long AS (
  SELECT n FROM binomials GROUP BY n HAVING sum(round(exp(log))) > $max_results
)
SELECT min(n) AS too_long, (SELECT message FROM refusal) AS message
FROM too_long
