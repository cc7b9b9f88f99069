-- The least confidence of any rule of an itemset: its count over that of its commonest item.
--
-- Reads: rows, item_counts. Yields: the columns of rows, and all_confidence.

SELECT rows.*, CAST(rows.count AS DOUBLE) / commonest.baskets AS all_confidence
FROM rows
JOIN (
  SELECT id, max(baskets) AS baskets
  FROM (SELECT id, unnest(codes) AS code FROM rows) AS members
  JOIN item_counts ON item_counts.code = members.code
  GROUP BY id
) AS commonest ON commonest.id = rows.id
