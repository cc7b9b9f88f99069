-- No rows of the source, to learn its columns.
--
-- Reads: the source. Yields: its columns.

SELECT *
FROM $source
LIMIT 0
