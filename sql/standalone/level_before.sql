-- The level before, named once, as PostgreSQL asks of a recursive query.
--
-- Reads: a level. Yields: its columns.

SELECT *
FROM level
