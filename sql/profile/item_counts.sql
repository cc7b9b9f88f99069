-- The baskets that hold each item, the most frequent item first.
--
-- Reads: by_cardinality. Yields: code, count.

SELECT code, max(at_least) AS count
FROM by_cardinality
GROUP BY code
ORDER BY count DESC, code ASC
