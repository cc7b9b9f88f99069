-- Count the pairs (C2) by joining each basket to itself: a pair that never meets costs nothing.
--
-- Because `held` reads `previous`, the join waits for the refusals that come before it.
-- Reads: holdings, previous (the frequent items). Yields: the columns of count_items.

WITH held AS MATERIALIZED (
  SELECT number, rank FROM holdings WHERE rank IN (SELECT rank FROM previous) AND $max_length > 1
),
pairs AS (
  SELECT rarer.rank AS rarer_rank, commoner.rank AS commoner_rank, count(*) AS count
  FROM held AS rarer
  JOIN held AS commoner ON commoner.number = rarer.number AND commoner.rank > rarer.rank
  WHERE $is_anchored
  GROUP BY rarer.rank, commoner.rank
)
SELECT
  rarer.id AS parent,
  commoner.code,
  commoner.rank,
  [rarer.code, commoner.code] AS codes,
  pairs.count,
  rarer.threshold,
  rarer.count AS parent_count
FROM pairs
JOIN previous AS rarer ON rarer.rank = pairs.rarer_rank
JOIN previous AS commoner ON commoner.rank = pairs.commoner_rank
