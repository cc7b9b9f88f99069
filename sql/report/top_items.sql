-- The items that are in the most baskets, and how many items there are.
--
-- Reads: ones. Yields: text, baskets, items.

SELECT CAST(item AS TEXT) AS text, count(*) AS baskets, count(*) OVER () AS items
FROM ones
GROUP BY item
ORDER BY baskets DESC, item ASC
LIMIT $limit
