-- How many rows two results do not share.
--
-- Reads: one, other. Yields one row: differences.

SELECT count(*) AS differences
FROM (
  (SELECT * FROM one EXCEPT ALL SELECT * FROM other)
  UNION ALL
  (SELECT * FROM other EXCEPT ALL SELECT * FROM one)
)
