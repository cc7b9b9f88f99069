-- The lines that the search needs. The required items are left out, and join its results later.
--
-- Reads: lines. Yields: basket, item.

SELECT grp, basket, item
FROM lines
WHERE $is_free AND $is_allowed
