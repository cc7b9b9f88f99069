-- The items that an itemset may start with.
--
-- Reads: items. Yields: rank.

SELECT rank
FROM items
WHERE $is_anchor
