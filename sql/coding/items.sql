-- Code the items that may be frequent in their own order, and rank them rarest first.
--
-- Repeated lines are counted here, so `lines` is an upper bound and a safe first filter.
-- Where every wanted itemset has one of certain items, those anchors rank before the others.
-- Reads: lines, totals. Yields: code, rank, item, lines, threshold.

SELECT
  CAST(row_number() OVER (ORDER BY counted.grp ASC, item ASC) AS INT) AS code,
  CAST(
    row_number() OVER (ORDER BY counted.grp ASC, $anchors_first, counted.lines ASC, item ASC) AS INT
  ) AS rank,
  counted.grp,
  item,
  counted.lines,
  totals.threshold
FROM (
  SELECT grp, item, count(*) AS lines
  FROM lines
  WHERE basket IS NOT NULL AND item IS NOT NULL
  GROUP BY grp, item
) AS counted
JOIN totals ON totals.grp = counted.grp
WHERE counted.lines >= totals.threshold
