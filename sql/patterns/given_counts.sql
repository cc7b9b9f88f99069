-- The four counts of rules that were split in Python, whose sides are the numbers of itemsets.
--
-- Reads: counts. Yields the columns of patterns/rule_counts.

SELECT
  grp,
  antecedent,
  consequent,
  CAST($baskets AS DOUBLE) AS n,
  CAST(a AS DOUBLE) AS a,
  CAST(b AS DOUBLE) AS b,
  CAST(k AS DOUBLE) AS k
FROM counts
