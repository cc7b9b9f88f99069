-- How many baskets there are of each size.
--
-- Reads: ones. Yields: size, baskets.

SELECT size, count(*) AS baskets
FROM (SELECT count(*) AS size FROM ones GROUP BY grp, basket) AS sized
GROUP BY size
ORDER BY size ASC
