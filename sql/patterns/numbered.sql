-- Number the itemsets. For rules, refuse if the itemsets alone prove that there are too many.
--
-- Reads: found. Yields: id, codes, count.

SELECT CAST(row_number() OVER () AS INT) AS id, grp, codes, count
FROM found
WHERE $is_allowed
