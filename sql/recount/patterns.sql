-- Each stored pattern once, with the counts of all the groups that list it.
--
-- Reads: stored. Yields: antecedent, consequent, whole, n, a, b, k.

SELECT
  antecedent,
  consequent,
  list_sort(antecedent || consequent) AS whole,
  sum(n) AS n,
  sum(a) AS a,
  sum(b) AS b,
  sum(k) AS k
FROM stored
GROUP BY antecedent, consequent
