-- A dictionary as one list, in which a code is a place.
--
-- Reads: items. Yields one value.

SELECT list($label ORDER BY code ASC)
FROM items
