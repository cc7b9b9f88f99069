-- Number the baskets from 0.
--
-- One window over all of them would run in one task, so each bucket is numbered on its own.
-- Reads: lines. Yields: basket, number.

WITH keys AS (
  SELECT DISTINCT grp, basket, pmod(xxhash64(basket), 4096) AS bucket
  FROM lines
  WHERE basket IS NOT NULL
),
buckets AS (
  SELECT bucket, sum(count(*)) OVER (ORDER BY bucket ASC) - count(*) AS first_number
  FROM keys
  GROUP BY bucket
)
SELECT
  grp,
  basket,
  first_number + row_number() OVER (PARTITION BY bucket ORDER BY grp ASC, basket ASC) - 1 AS number
FROM keys
JOIN buckets USING (bucket)
