-- For each way to write a time, the first value that is not written that way.
--
-- Reads: events. Yields one row: misfits (NULL where all fit), fits (how many do).

SELECT [$misfits] AS misfits, [$fits] AS fits
FROM (SELECT DISTINCT time FROM events WHERE time IS NOT NULL) AS times
