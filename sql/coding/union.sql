-- The rows of several steps.
--
-- Reads: each part. Yields: their columns.

SELECT *
FROM $parts
