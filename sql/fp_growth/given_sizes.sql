-- The sizes that were counted in Python.
--
-- Reads: nothing. Yields the columns of coding/sizes.

SELECT grp, baskets, lines, CAST(0 AS BIGINT) AS keyless_lines
FROM (
  SELECT
    unnest(CAST($baskets AS BIGINT[])) AS baskets,
    unnest(CAST($lines AS BIGINT[])) AS lines,
    unnest(CAST($groups AS INT[])) AS grp
)
