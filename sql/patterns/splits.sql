-- Split each itemset into antecedent and consequent, moving one item at a time to the right.
--
-- A move never raises the confidence, so a rule that fails ends its branch. Items move in
-- ascending order, so each consequent is reached once. One row past the limit proves the refusal.
-- Reads: numbered, links. Yields: antecedent, consequent, count.

WITH RECURSIVE splits AS (
  SELECT links.subset AS antecedent, single.id AS consequent, links.count, links.code, 1 AS moved
  FROM links
  JOIN numbered AS single ON single.codes[1] = links.code AND len(single.codes) = 1
  WHERE links.length >= $min_length AND links.count / links.subset_count >= $min_confidence
  UNION ALL
  SELECT shorter.subset, longer.id, splits.count, shorter.code, splits.moved + 1
  FROM splits
  JOIN links AS shorter ON shorter.id = splits.antecedent AND shorter.code > splits.code
  JOIN links AS longer
    ON CAST(longer.subset AS BIGINT) * 4294967296 + longer.code
      = CAST(splits.consequent AS BIGINT) * 4294967296 + shorter.code
  WHERE splits.moved < $max_consequent AND splits.count / shorter.subset_count >= $min_confidence
)
SELECT antecedent, consequent, count
FROM splits
LIMIT $max_results + 1
