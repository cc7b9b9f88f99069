-- Code the items that may be frequent in their own order, and rank them rarest first.
--
-- Repeated lines are counted here, so `lines` is an upper bound and a safe first filter.
-- Reads: lines, totals. Yields: code, rank, item, lines, threshold.

SELECT
  CAST(row_number() OVER (ORDER BY item ASC) AS INT) AS code,
  CAST(row_number() OVER (ORDER BY count(*) ASC, item ASC) AS INT) AS rank,
  item,
  count(*) AS lines,
  (SELECT threshold FROM totals) AS threshold
FROM lines
WHERE basket IS NOT NULL AND item IS NOT NULL
GROUP BY item
HAVING count(*) >= (SELECT threshold FROM totals)
