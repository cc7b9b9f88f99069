-- Link each itemset to its subsets that are one item shorter. From here on, rules are integers.
--
-- Reads: numbered. Yields: id, count, length, code (the item taken out), subset, subset_count.

WITH shortened AS (
  SELECT
    id,
    count,
    codes[dropped] AS code,
    codes[1:dropped - 1] || codes[dropped + 1:len(codes)] AS codes
  FROM (
    SELECT id, count, codes, unnest(generate_series(1, len(codes))) AS dropped
    FROM numbered
    WHERE len(codes) > 1
  ) AS places
)
SELECT
  shortened.id,
  shortened.count,
  CAST(len(shortened.codes) + 1 AS INT) AS length,
  shortened.code,
  subset.id AS subset,
  CAST(subset.count AS DOUBLE) AS subset_count
FROM shortened
JOIN numbered AS subset ON subset.codes = shortened.codes
