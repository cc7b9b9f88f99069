-- Find the length at which one itemset has more subsets than the result may hold.
--
-- The binomial coefficients are inexact past 2^40 or so, hence the margin.
-- Reads: refusal. Yields one row: too_long, message.

WITH subsets AS (
  SELECT n, sum(round(exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)))) AS subsets
  FROM range(1, 1000) AS sizes(n)
  JOIN range(1, 64) AS lengths(k) ON k <= n AND k <= $max_length
  WHERE n < 64 OR k < 16
  GROUP BY n
)
SELECT min(n) AS too_long, (SELECT message FROM refusal) AS message
FROM subsets
WHERE subsets > $max_results * 1.000000000001e0
