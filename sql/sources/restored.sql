-- Rows that came from another engine, with their columns in their own types again.
--
-- Reads: copied. Yields: the columns of copied.

SELECT * REPLACE ($columns)
FROM copied
