-- Count each item's baskets by cardinality (Table 9), and those of at least that size (Table 10).
--
-- Reads: ones, baskets, items. Yields: code, cardinality, baskets, at_least.

SELECT
  items.code,
  baskets.cardinality,
  count(*) AS baskets,
  CAST(
    sum(count(*)) OVER (PARTITION BY items.code ORDER BY baskets.cardinality DESC) AS BIGINT
  ) AS at_least
FROM ones
JOIN baskets ON baskets.basket = ones.basket AND baskets.grp = ones.grp
JOIN items ON items.item = ones.item AND items.grp = ones.grp
GROUP BY items.code, baskets.cardinality
