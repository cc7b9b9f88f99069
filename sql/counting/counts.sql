-- Count these itemsets. One that is in no basket has no row.
--
-- Reads: covers. Yields: id, count.

SELECT grp, id, CAST(sum(bit_count(bits)) AS BIGINT) AS count
FROM covers
GROUP BY grp, id
