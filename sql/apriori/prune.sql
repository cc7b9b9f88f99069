-- Prune: keep a candidate (Ck) only if all its subsets that are one item shorter are frequent.
--
-- The two subsets that lack one of the last two items made the candidate, and need no look-up.
-- Reads: joined, previous. Yields: the columns of joined.

WITH subsets AS (
  SELECT parent, code, list_filter(codes, lambda kept: kept <> dropped) AS codes
  FROM (SELECT parent, code, codes, unnest(codes[1:len(codes) - 2]) AS dropped FROM joined)
),
pruned AS (
  SELECT parent, code FROM subsets ANTI JOIN previous USING (codes)
)
SELECT *
FROM joined
ANTI JOIN pruned USING (parent, code)
