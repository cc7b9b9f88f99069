-- Number the baskets in the order of the backtest, and mark the last share of them for the test.
--
-- Reads: lines. Yields: basket, place, is_test.

SELECT basket, place, place > baskets - round(baskets * $test_share) AS is_test
FROM (
  SELECT basket, row_number() OVER (ORDER BY $order, number ASC) AS place, count(*) OVER () AS baskets
  FROM (
    SELECT basket, row_number() OVER (ORDER BY basket ASC) AS number, $moment AS moment
    FROM lines
    WHERE basket IS NOT NULL
    GROUP BY basket
  ) AS numbered
) AS placed
