-- The size of each basket, without the rare items.
--
-- Reads: holdings. Yields: number, size, code (of any of its items).

SELECT number, count(*) AS size, min(code) AS code
FROM holdings
GROUP BY number
