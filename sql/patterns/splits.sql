-- Split each itemset into antecedent and consequent, moving one item at a time to the right.
--
-- A move never raises the confidence, so a rule that fails ends its branch. Items move in
-- ascending order, so each consequent is reached once. One row past the limit proves the refusal.
-- Reads: numbered, links, first_moves (the links of the wanted itemsets), moves (those of the
-- items that may follow). Yields: id, antecedent, consequent, count.

WITH RECURSIVE splits AS (
  SELECT moved.id, moved.subset AS antecedent, single.id AS consequent, moved.count, moved.code, 1 AS size
  FROM first_moves AS moved
  JOIN numbered AS single ON single.codes[1] = moved.code AND len(single.codes) = 1
  WHERE moved.length >= $min_length AND moved.count / moved.subset_count >= $min_confidence
  UNION ALL
  SELECT splits.id, shorter.subset, longer.id, splits.count, shorter.code, splits.size + 1
  FROM splits
  JOIN moves AS shorter ON shorter.id = splits.antecedent AND shorter.code > splits.code
  JOIN links AS longer
    ON CAST(longer.subset AS BIGINT) * 4294967296 + longer.code
      = CAST(splits.consequent AS BIGINT) * 4294967296 + shorter.code
  WHERE splits.size < $max_consequent AND splits.count / shorter.subset_count >= $min_confidence
)
SELECT id, antecedent, consequent, count
FROM splits
LIMIT $max_results + 1
