-- The first rows of each group.
--
-- Reads: coded. Yields: the columns of coded, and place.

SELECT *
FROM (SELECT *, row_number() OVER (PARTITION BY grp ORDER BY $order) AS place FROM coded) AS placed
WHERE place <= $each
