-- How many baskets there are of each cardinality.
--
-- Reads: baskets. Yields: cardinality, baskets.

SELECT cardinality, count(*) AS baskets
FROM baskets
GROUP BY cardinality
ORDER BY cardinality ASC
