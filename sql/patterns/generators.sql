-- The generators: each of their subsets, the empty one too, is in more baskets than they are.
--
-- A subset that the search left out is no generator, and so neither is the itemset.
-- Reads: numbered, links, totals. Yields: id.

SELECT id
FROM numbered
JOIN totals ON totals.grp = numbered.grp
WHERE len(codes) = 1 AND count < totals.baskets
UNION ALL
SELECT id
FROM links
WHERE subset_count > count
GROUP BY id, length
HAVING count(*) = length
