-- The itemsets that were counted afterwards.
--
-- Reads: wanted, counts. Yields: codes, count.

SELECT wanted.codes, counts.count
FROM wanted
JOIN counts ON counts.id = wanted.id
