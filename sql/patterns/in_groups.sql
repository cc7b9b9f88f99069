-- The itemsets with their group, which any of their codes gives.
--
-- Reads: found, items. Yields: grp, codes, count.

SELECT items.grp, found.codes, found.count
FROM found
JOIN items ON items.code = found.codes[1]
