-- The items of the data that meet a condition, as text.
--
-- Reads: lines. Yields: text.

SELECT CAST(item AS TEXT) AS text
FROM lines
WHERE basket IS NOT NULL AND item IS NOT NULL AND $condition
GROUP BY item
