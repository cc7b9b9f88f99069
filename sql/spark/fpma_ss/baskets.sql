-- Number the baskets by falling cardinality, so that level k needs only the first words.
--
-- One window over all of them would run in one task, so each bucket is numbered on its own.
-- Reads: ones. Yields: basket, cardinality, number.

WITH keys AS (
  SELECT grp, basket, count(*) AS cardinality, pmod(xxhash64(basket), 512) - 512 * count(*) AS bucket
  FROM ones
  GROUP BY grp, basket
),
buckets AS (
  SELECT bucket, sum(count(*)) OVER (ORDER BY bucket ASC) - count(*) AS first_number
  FROM keys
  GROUP BY bucket
)
SELECT
  grp,
  basket,
  cardinality,
  first_number + row_number() OVER (PARTITION BY bucket ORDER BY grp ASC, basket ASC) - 1 AS number
FROM keys
JOIN buckets USING (bucket)
