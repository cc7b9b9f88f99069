-- Count the baskets and the lines.
--
-- Reads: lines. Yields a row for each group: baskets, lines, keyless_lines.

SELECT
  grp,
  count(DISTINCT basket) AS baskets,
  count(basket) AS lines,
  count(*) - count(basket) AS keyless_lines
FROM lines
GROUP BY grp
