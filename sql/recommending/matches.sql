-- The reasons that apply to each basket.
--
-- Reads: holders, reasons, baskets. Yields: number, id.

SELECT number, id FROM holders
UNION ALL
SELECT number, id FROM baskets CROSS JOIN reasons WHERE len(codes) = 0
