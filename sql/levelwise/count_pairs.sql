-- Count the pairs (C2) by joining each basket to itself, so that pairs that never meet cost nothing.
--
-- Reads: holdings, previous (the frequent items). Yields: the columns of count_items.

WITH pairs AS (
  SELECT rarer.rank AS rarer_rank, commoner.rank AS commoner_rank, count(*) AS count
  FROM holdings AS rarer
  JOIN holdings AS commoner ON commoner.number = rarer.number AND commoner.rank > rarer.rank
  WHERE $max_length > 1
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
