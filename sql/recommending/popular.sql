-- The items whose counts the rules give.
--
-- Reads: rules. Yields: code, baskets.

SELECT consequent[1] AS code, consequent_count AS baskets FROM rules WHERE len(consequent) = 1
UNION
SELECT antecedent[1], antecedent_count FROM rules WHERE len(antecedent) = 1
