-- The baskets that hold all the required items.
--
-- Reads: lines. Yields: basket.

SELECT grp, basket
FROM lines
WHERE basket IS NOT NULL AND $is_required
GROUP BY grp, basket
HAVING count(DISTINCT item) = $required
