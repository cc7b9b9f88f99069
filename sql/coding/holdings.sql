-- Which basket holds which item. A basket is a set, so a repeated line counts once.
--
-- Reads: coded_lines. Yields: number, code, rank.

SELECT DISTINCT number, code, rank
FROM coded_lines
