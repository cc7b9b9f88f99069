-- The frequent itemsets whose items all reach the next level.
--
-- Reads: previous, reach. Yields: the columns of previous.

WITH members AS (
  SELECT id, len(codes) AS length, unnest(codes) AS code FROM previous
)
SELECT *
FROM previous
WHERE id NOT IN (SELECT id FROM members JOIN reach USING (code) WHERE last_level <= length)
