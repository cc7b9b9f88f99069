-- The itemsets, or an error if the last level that is written out could have a successor.
--
-- Reads: coded, last_level. Yields: the columns of coded.

SELECT * FROM coded
UNION ALL
SELECT $columns FROM (SELECT count(codes) AS size FROM last_level) AS last WHERE size > $levels
