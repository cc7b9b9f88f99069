-- The items that may stand in a consequent.
--
-- Reads: traits. Yields: id (the item's code).

SELECT code AS id
FROM traits
WHERE may_follow
