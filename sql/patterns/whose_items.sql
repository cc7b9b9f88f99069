-- The itemsets whose items together meet a condition.
--
-- Reads: numbered, traits. Yields: id.

SELECT id
FROM (SELECT id, unnest(codes) AS code FROM numbered) AS members
JOIN traits ON traits.code = members.code
GROUP BY id
HAVING $condition
