-- Count the baskets and the lines.
--
-- Reads: lines. Yields one row: baskets, lines, keyless_lines.

SELECT
  count(DISTINCT basket) AS baskets,
  count(basket) AS lines,
  count(*) - count(basket) AS keyless_lines
FROM lines
