-- The rules that pass Fisher's test, with Bonferroni's correction for all that could be made.
--
-- Reads: measures, numbered. Yields: the columns of measures.

SELECT measures.*
FROM measures
JOIN (
  SELECT grp, sum(pow(2, len(codes)) - 2) AS rules
  FROM numbered
  WHERE len(codes) >= $min_length
  GROUP BY grp
) AS tested ON tested.grp = measures.grp
WHERE p_value <= $significance / nullif(tested.rules, 0)
