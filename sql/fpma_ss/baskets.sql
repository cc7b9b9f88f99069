-- Number the baskets by falling cardinality, so that level k needs only the first words.
--
-- Reads: ones. Yields: basket, cardinality, number.

SELECT
  grp,
  basket,
  count(*) AS cardinality,
  CAST(row_number() OVER (ORDER BY count(*) DESC, grp ASC, basket ASC) - 1 AS INT) AS number
FROM ones
GROUP BY grp, basket
