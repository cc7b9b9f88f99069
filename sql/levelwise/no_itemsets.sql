-- The level before the first.
--
-- Reads: nothing. Yields one row: id.

SELECT CAST(0 AS BIGINT) AS id
