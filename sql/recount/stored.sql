-- The stored patterns as rules, with their four counts. An itemset is one with no antecedent.
--
-- Reads: result. Yields: stored_group, antecedent, consequent, n, a, b, k.

SELECT
  $group AS stored_group,
  $antecedent AS antecedent,
  $consequent AS consequent,
  round(count / support) AS n,
  CAST($antecedent_count AS DOUBLE) AS a,
  CAST($consequent_count AS DOUBLE) AS b,
  CAST(count AS DOUBLE) AS k
FROM result
