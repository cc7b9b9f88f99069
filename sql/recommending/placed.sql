-- Number the baskets in the order of the backtest, and mark the last share of them for the test.
--
-- Reads: moments. Yields: basket, place, is_test.

SELECT basket, place, place > baskets - round(baskets * $test_share) AS is_test
FROM (
  SELECT basket, row_number() OVER (ORDER BY $order, number ASC) AS place, count(*) OVER () AS baskets
  FROM (
    SELECT basket, row_number() OVER (ORDER BY basket ASC) AS number, min($moment) AS moment
    FROM moments
    GROUP BY basket
  ) AS numbered
) AS placed
