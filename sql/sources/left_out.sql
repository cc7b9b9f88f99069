-- The baskets with too few or too many distinct items.
--
-- Reads: lines. Yields: basket.

SELECT grp, basket
FROM lines
WHERE basket IS NOT NULL
GROUP BY grp, basket
HAVING count(DISTINCT item) NOT BETWEEN $least AND $most
