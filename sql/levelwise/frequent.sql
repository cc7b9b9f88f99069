-- Keep the candidates that reach the minimum count (Lk), unless they are too many.
--
-- Ids go on from the level before, so the highest one is the size of the result so far.
-- Children as frequent as their parent are in all of its baskets: together, one long itemset.
-- Reads: counted, previous, limits. Yields: id, parent, code, rank, codes, count, threshold.

WITH kept AS MATERIALIZED (
  SELECT *, (SELECT coalesce(max(id), 0) FROM previous) + row_number() OVER () AS id
  FROM counted
  WHERE count >= threshold
),
families AS (
  SELECT
    max(id) AS found,
    max(len(codes)) - 1 + count_if(count = parent_count) AS proven_length,
    CASE
      WHEN max(len(codes)) BETWEEN 2 AND $max_length - 1 THEN count(*) * (count(*) - 1) // 2
    END AS joins
  FROM kept
  GROUP BY parent
)
SELECT id, parent, code, rank, codes, count, threshold
FROM kept
WHERE (
  SELECT
    CASE
      WHEN greatest(max(found), sum(joins)) > $max_results OR max(proven_length) >= max(too_long)
      THEN CAST(error(max(message)) AS BOOLEAN)
      ELSE TRUE
    END
  FROM families CROSS JOIN limits
)
