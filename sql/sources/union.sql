-- The rows of two files.
--
-- Reads: both. Yields: their columns.

SELECT * FROM $one
UNION ALL BY NAME
SELECT * FROM $other
