-- Count the baskets and the lines.
--
-- count(DISTINCT) would sort the lines on one core, where GROUP BY can hash them on several.
-- Reads: lines. Yields a row for each group: baskets, lines, keyless_lines.

SELECT
  grp,
  count(basket) AS baskets,
  CAST(coalesce(sum(size) FILTER (basket IS NOT NULL), 0) AS BIGINT) AS lines,
  CAST(coalesce(sum(size) FILTER (basket IS NULL), 0) AS BIGINT) AS keyless_lines
FROM (SELECT grp, basket, count(*) AS size FROM lines GROUP BY grp, basket) AS baskets
GROUP BY grp
