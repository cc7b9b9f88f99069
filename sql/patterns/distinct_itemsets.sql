-- Number the distinct lists of codes.
--
-- Reads: rows. Yields: id, codes.

SELECT CAST(row_number() OVER () AS INT) AS id, codes
FROM rows
GROUP BY codes
