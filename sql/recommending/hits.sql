-- How the suggestions did on the test baskets.
--
-- Reads: recommendations, tests, items. Yields one row: baskets, hits, served, suggested.

SELECT
  (SELECT count(*) FROM tests WHERE is_hidden) AS baskets,
  count(hidden.code) AS hits,
  count(DISTINCT recommendations.basket) AS served,
  count(DISTINCT recommendations.item) AS suggested
FROM recommendations
LEFT JOIN (
  SELECT tests.basket, items.code FROM tests JOIN items ON items.item = tests.item WHERE is_hidden
) AS hidden ON hidden.basket = recommendations.basket AND hidden.code = recommendations.item
