-- Each rule's four counts, from which every measure follows: n baskets, of which a hold the
-- antecedent, b the consequent and k both. Refuses if there are too many rules.
--
-- A DOUBLE holds a count exactly, and a product of two rounds as the exact integer would.
-- Reads: kept, splits, numbered, totals. Yields: id, antecedent, consequent, n, a, b, k.

SELECT
  kept.id,
  antecedent.grp,
  antecedent.codes AS antecedent,
  consequent.codes AS consequent,
  CAST(totals.baskets AS DOUBLE) AS n,
  CAST(antecedent.count AS DOUBLE) AS a,
  CAST(consequent.count AS DOUBLE) AS b,
  CAST(kept.count AS DOUBLE) AS k
FROM kept
JOIN numbered AS antecedent ON antecedent.id = kept.antecedent
JOIN numbered AS consequent ON consequent.id = kept.consequent
JOIN totals ON totals.grp = antecedent.grp
WHERE (SELECT if(count(*) > $max_results, CAST(error($refusal) AS BOOLEAN), TRUE) FROM splits)
