-- The itemset of just the required items, where it is frequent, and whether it is of the kind.
--
-- Reads: holders, lines (of the other items), items, totals. Yields: codes, count, is_of_kind.

WITH held AS (
  SELECT grp, count(*) AS count FROM holders GROUP BY grp
),
coded AS (
  SELECT grp, list(code ORDER BY code ASC) AS codes FROM items WHERE $is_required GROUP BY grp
),
others AS (
  SELECT grp, max(count) AS most
  FROM (
    SELECT grp, count(DISTINCT basket) AS count FROM lines WHERE item IS NOT NULL GROUP BY grp, item
  ) AS counted
  GROUP BY grp
)
SELECT held.grp, coded.codes, held.count, coalesce(others.most, 0) < $too_many AS is_of_kind
FROM held
JOIN totals ON totals.grp = held.grp
JOIN coded ON coded.grp = held.grp
LEFT JOIN others ON others.grp = held.grp
WHERE held.count >= totals.threshold
