-- The size of each basket, without the rare items.
--
-- Reads: holdings. Yields: number, size.

SELECT number, count(*) AS size
FROM holdings
GROUP BY number
