-- The further measures of a rule. Only those that a run selects are computed.
--
-- p_value is the upper tail of Fisher's exact test. It leaves out the terms more than nine
-- standard deviations and 30 steps away, which are too small to change a DOUBLE.
-- Reads: rule_counts. Yields: its columns, and one for each measure.

SELECT
  *,
  (n * k - a * b) / nullif(greatest(k * (n - a), a * (b - k)), 0) AS zhang,
  k / (a + b - k) AS jaccard,
  k / sqrt(a * b) AS cosine,
  (n * k - a * b) / nullif(a * (n - b), 0) AS certainty,
  (k / a + k / b) / 2 AS kulczynski,
  abs(a - b) / (a + b - k) AS imbalance,
  CASE
    WHEN k < a AND k < b THEN k * (n - a - b + k) / ((a - k) * (b - k))
    WHEN n - a - b + k > 0 THEN CAST('Infinity' AS DOUBLE)
  END AS odds_ratio,
  n * pow(n * k - a * b, 2) / nullif(a * b * (n - a) * (n - b), 0) AS chi_squared,
  least(
    1,
    list_sum(
      list_transform(
        generate_series(
          CAST(greatest(k, a * b / n - 9 * sqrt(a * b / n) - 30) AS BIGINT),
          CAST(least(a, b, greatest(k, a * b / n) + 9 * sqrt(a * b / n) + 30) AS BIGINT)
        ),
        lambda i: exp(
          margins - lgamma(i + 1) - lgamma(a - i + 1) - lgamma(b - i + 1) - lgamma(n - a - b + i + 1)
        )
      )
    )
  ) AS p_value
FROM (
  SELECT
    *,
    lgamma(a + 1) + lgamma(n - a + 1) + lgamma(b + 1) + lgamma(n - b + 1) - lgamma(n + 1) AS margins
  FROM rule_counts
) AS with_margins
