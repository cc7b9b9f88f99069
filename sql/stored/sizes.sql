-- The baskets of each group, which any row's count and support give.
--
-- Reads: result. Yields the columns of coding/sizes.

SELECT grp, CAST(round(max(count / support)) AS BIGINT) AS baskets, 0 AS lines, 0 AS keyless_lines
FROM result
GROUP BY grp
