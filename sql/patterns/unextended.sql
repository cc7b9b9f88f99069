-- The closed itemsets, which no itemset of the same count extends, or the maximal, which none does.
--
-- The search went one level further than is wanted, to show what the last level extends to.
-- Reads: numbered, links. Yields: codes, count.

SELECT codes, count
FROM numbered
ANTI JOIN (SELECT subset FROM links WHERE $counts_against) AS extended ON extended.subset = numbered.id
WHERE len(codes) < $max_length
