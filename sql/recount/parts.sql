-- The itemsets whose counts the patterns need.
--
-- Reads: patterns. Yields: codes.

SELECT codes
FROM (SELECT unnest([antecedent, consequent, whole]) AS codes FROM patterns)
WHERE len(codes) > 0
