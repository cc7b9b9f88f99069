-- Number the baskets from 0.
--
-- Reads: lines. Yields: basket, number.

SELECT grp, basket, CAST(row_number() OVER (ORDER BY grp ASC, basket ASC) - 1 AS INT) AS number
FROM lines
WHERE basket IS NOT NULL
GROUP BY grp, basket
