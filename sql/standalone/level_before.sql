-- The level before, read once, as PostgreSQL asks of a recursive query.
--
-- Reads: a level. Yields: its columns.

SELECT *
FROM level
