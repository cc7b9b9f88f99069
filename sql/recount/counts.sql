-- Each pattern's new counts beside its stored ones: its own group's, or else all the groups'.
--
-- Reads: patterns, wanted, figures, stored. Yields: the columns of patterns/rule_counts, and more.

WITH counted AS (
  SELECT figures.*, wanted.codes FROM figures JOIN wanted ON wanted.id = figures.id
)
SELECT
  whole.grp,
  patterns.antecedent,
  patterns.consequent,
  CAST(whole.baskets AS DOUBLE) AS n,
  CAST(coalesce(antecedent.count, whole.baskets) AS DOUBLE) AS a,
  CAST(consequent.count AS DOUBLE) AS b,
  CAST(whole.count AS DOUBLE) AS k,
  coalesce(own.n, patterns.n) AS stored_n,
  coalesce(own.a, patterns.a) AS stored_a,
  coalesce(own.b, patterns.b) AS stored_b,
  coalesce(own.k, patterns.k) AS stored_k,
  $worth
FROM patterns
JOIN counted AS whole ON whole.codes = patterns.whole
JOIN counted AS consequent ON consequent.codes = patterns.consequent AND consequent.grp = whole.grp
LEFT JOIN counted AS antecedent
  ON antecedent.codes = patterns.antecedent AND antecedent.grp = whole.grp
LEFT JOIN stored AS own
  ON own.antecedent = patterns.antecedent
  AND own.consequent = patterns.consequent
  AND own.stored_group = $stored_group
