-- The lines with what says when they were.
--
-- Reads: lines. Yields: basket, time.

SELECT basket, $time AS time
FROM lines
WHERE basket IS NOT NULL
