-- The result, or an error if the last level that is written out could have a successor.
--
-- Reads: coded, last_level. Yields: the columns of coded.

SELECT * FROM coded
UNION ALL BY NAME
SELECT CAST(error($message) AS BIGINT) AS count FROM last_level HAVING count(codes) > $levels
