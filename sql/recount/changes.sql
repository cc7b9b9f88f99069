-- The new figures, the stored ones, and whether chance explains the change.
--
-- The test is two-sided, at twice the smaller tail, with Bonferroni's correction for all the rows.
-- Reads: tested. Yields: the columns of a recount.

SELECT
  grp,
  $columns,
  CAST(stored_k AS BIGINT) AS stored_count,
  stored_k / stored_n AS stored_support,
  stored_k / stored_a AS stored_confidence,
  stored_n * stored_k / (stored_a * stored_b) AS stored_lift,
  confidence - stored_k / stored_a AS change,
  if(confidence IS NULL, NULL, least(1, 2 * p_value)) AS p_value,
  confidence IS NOT NULL AND 2 * tested.p_value <= $level AS changed
FROM tested
