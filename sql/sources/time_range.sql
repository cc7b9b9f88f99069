-- The largest of times that are numbers.
--
-- Reads: events. Yields one row: largest.

SELECT CAST(max(abs(time)) AS DOUBLE) AS largest
FROM events
