-- Make level after level, until one is empty.
--
-- Reads: level_2. Yields: codes, count (NULL in the rows of covers).

WITH RECURSIVE level AS (
  SELECT * FROM level_2
  UNION ALL
  SELECT * FROM $next_level AS next_level
)
SELECT codes, count
FROM level
