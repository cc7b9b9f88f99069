-- The item behind each code, also as text, from which a type that Arrow lacks is restored.
--
-- Reads: items. Yields: the columns of items, and text.

SELECT *, CAST(item AS TEXT) AS text, $more
FROM items
ORDER BY code ASC
