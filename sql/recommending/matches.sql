-- The reasons that apply to each basket, and how far down their offers it may have to go.
--
-- Reads: holders, reasons, baskets, held. Yields: number, id, depth.

SELECT applying.number, applying.id, CAST($limit + coalesce(sizes.size, 0) AS INT) AS depth
FROM (
  SELECT number, id FROM holders
  UNION ALL
  SELECT number, id FROM baskets CROSS JOIN reasons WHERE len(codes) = 0
) AS applying
LEFT JOIN (SELECT number, count(*) AS size FROM held GROUP BY number) AS sizes
  ON sizes.number = applying.number
