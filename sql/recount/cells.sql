-- Each itemset in each group that has baskets.
--
-- Reads: wanted, totals. Yields: id, baskets.

SELECT totals.grp, wanted.id, totals.baskets
FROM wanted
CROSS JOIN totals
WHERE totals.baskets > 0
