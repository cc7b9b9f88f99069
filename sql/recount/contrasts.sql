-- The stored and the new baskets of an antecedent as one table for Fisher's test.
--
-- Its a and k are those of the more confident side, so that the upper tail is the smaller.
-- Reads: rules. Yields: its columns, and n, a, b, k.

SELECT
  *,
  antecedent_count + stored_a AS n,
  if(confidence > stored_k / stored_a, antecedent_count, stored_a) AS a,
  count + stored_k AS b,
  if(confidence > stored_k / stored_a, count, stored_k) AS k
FROM rules
