-- Link each itemset to its subsets that are one item shorter. From here on, rules are integers.
--
-- Reads: shortened, numbered.
-- Yields: id, count, length, code (the item taken out), subset, subset_count.

SELECT
  shortened.id,
  shortened.count,
  CAST(len(shortened.codes) + 1 AS INT) AS length,
  shortened.code,
  subset.id AS subset,
  CAST(subset.count AS DOUBLE) AS subset_count
FROM shortened
JOIN numbered AS subset ON subset.codes = shortened.codes
