-- The item behind each code, also as text, from which a type that Arrow lacks is restored.
--
-- Reads: items. Yields: code, item, text, rank, lines, threshold.

SELECT code, item, CAST(item AS TEXT) AS text, rank, lines, threshold
FROM items
ORDER BY code ASC
