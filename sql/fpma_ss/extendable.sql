-- The frequent itemsets whose items all reach the next level.
--
-- Reads: previous, reach. Yields: the columns of previous.

WITH members AS (
  SELECT id, len(codes) AS length, unnest(codes) AS code FROM previous
),
spent AS (
  SELECT id FROM members JOIN reach USING (code) WHERE last_level <= length
)
SELECT previous.*
FROM previous
ANTI JOIN spent ON spent.id = previous.id
