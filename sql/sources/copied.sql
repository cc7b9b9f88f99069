-- The order lines with text for each key and item, to be copied to another engine.
--
-- Reads: lines. Yields: basket, text.

SELECT $basket AS basket, CAST(item AS TEXT) AS text
FROM lines
