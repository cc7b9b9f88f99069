-- Each rule's four counts, from which every measure follows: n baskets, of which a hold the
-- antecedent, b the consequent and k both. Refuses if there are too many rules.
--
-- A DOUBLE holds a count exactly, and a product of two rounds as the exact integer would.
-- Reads: splits, numbered, totals. Yields: antecedent, consequent, n, a, b, k.

SELECT
  antecedent.codes AS antecedent,
  consequent.codes AS consequent,
  CAST(totals.baskets AS DOUBLE) AS n,
  CAST(antecedent.count AS DOUBLE) AS a,
  CAST(consequent.count AS DOUBLE) AS b,
  CAST(splits.count AS DOUBLE) AS k
FROM splits
JOIN numbered AS antecedent ON antecedent.id = splits.antecedent
JOIN numbered AS consequent ON consequent.id = splits.consequent
CROSS JOIN totals
WHERE (SELECT if(count(*) > $max_results, CAST(error($refusal) AS BOOLEAN), TRUE) FROM splits)
