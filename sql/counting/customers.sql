-- The distinct customers behind each itemset.
--
-- Reads: holders. Yields: id, customers.

SELECT grp, id, count(DISTINCT customer) AS customers
FROM holders
GROUP BY grp, id
