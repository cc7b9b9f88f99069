-- The level before, whose table the macro is given by name.
--
-- Reads: that table. Yields: its columns.

SELECT *
FROM query_table(level_table)
