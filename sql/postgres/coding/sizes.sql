-- Count the baskets and the lines.
--
-- count(DISTINCT) would sort the lines on one core, where GROUP BY can hash them on several.
-- Reads: lines. Yields one row: baskets, lines, keyless_lines.

SELECT
  count(basket) AS baskets,
  CAST(coalesce(sum(size) FILTER (basket IS NOT NULL), 0) AS BIGINT) AS lines,
  CAST(coalesce(sum(size) FILTER (basket IS NULL), 0) AS BIGINT) AS keyless_lines
FROM (SELECT basket, count(*) AS size FROM lines GROUP BY basket) AS baskets
