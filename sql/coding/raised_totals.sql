-- The totals, with the minimum counts that a first search has found.
--
-- Reads: totals. Yields: its columns.

SELECT grp, baskets, lines, keyless_lines, CAST($threshold AS BIGINT) AS threshold
FROM totals
