-- The last level at which each item can still be part of a frequent itemset (Table 11).
--
-- Reads: by_cardinality, items. Yields: code, last_level.

SELECT items.code, coalesce(max(cardinality) FILTER (at_least >= threshold), 0) AS last_level
FROM by_cardinality
JOIN items ON items.code = by_cardinality.code
GROUP BY items.code
