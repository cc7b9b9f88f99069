-- Join: extend each frequent itemset by the last item of another that shares its prefix.
--
-- Items stand rarest first, which keeps the families, and so this join, small.
-- Reads: previous. Yields: parent, code, rank, codes, threshold, parent_count.

SELECT
  base.id AS parent,
  sibling.code,
  sibling.rank,
  list_append(base.codes, sibling.code) AS codes,
  base.threshold,
  base.count AS parent_count
FROM previous AS base
JOIN previous AS sibling ON sibling.parent = base.parent AND sibling.rank > base.rank
WHERE len(base.codes) < $max_length
