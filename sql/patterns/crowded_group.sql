-- The group whose itemsets have the most possible rules, which a refusal names.
--
-- Reads: found. Yields one row: grp.

SELECT grp
FROM found
GROUP BY grp
ORDER BY sum(pow(2, len(codes))) DESC, grp ASC
LIMIT 1
