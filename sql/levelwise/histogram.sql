-- How many itemsets of a level there are with each count.
--
-- Reads: level, items. Yields: length, count, itemsets.

SELECT items.grp, CAST(len(codes) AS INT) AS length, count, count(*) AS itemsets
FROM level
JOIN items ON items.code = level.code
GROUP BY items.grp, len(codes), count
