-- The group that can have the longest frequent itemset, which a refusal names.
--
-- That itemset is no longer than the group's t-th longest basket, at a minimum count of t.
-- Reads: basket_sizes, items. Yields one row: grp.

SELECT grp
FROM (
  SELECT grp, size, threshold, row_number() OVER (PARTITION BY grp ORDER BY size DESC) AS place
  FROM basket_sizes
  JOIN items ON items.code = basket_sizes.code
) AS placed
WHERE place = threshold
ORDER BY size DESC, threshold ASC, grp ASC
LIMIT 1
