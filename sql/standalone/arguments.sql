-- The minimum count that a macro was given, or an error that names its first wrong argument.
--
-- Reads: nothing. Yields one row: min_count.

SELECT
  CASE
    WHEN $given_min_support IS NULL AND $given_min_count IS NULL
    THEN error('Give a threshold: min_support := 0.01 (a share of the baskets) or min_count := 20.')
    WHEN $given_min_support IS NOT NULL AND ($min_support > 0 AND $min_support <= 1) IS NOT TRUE
    THEN error('min_support is a share above 0 and at most 1. For a number of baskets, use min_count.')
    WHEN $given_min_count IS NOT NULL AND ($min_count >= 1 AND $min_count % 1 = 0) IS NOT TRUE
    THEN error('min_count must be a whole number of at least 1. For a share, use min_support.')
    WHEN $given_max_length IS NOT NULL
      AND ($max_length BETWEEN 1 AND $largest AND $max_length % 1 = 0) IS NOT TRUE
    THEN error('max_length must be a whole number from 1 to ' || $largest || '.')
    WHEN ($max_results BETWEEN 1 AND $largest AND $max_results % 1 = 0) IS NOT TRUE
    THEN error('max_results must be a whole number from 1 to ' || $largest || '.')
    WHEN ($min_confidence BETWEEN 0 AND 1) IS NOT TRUE
    THEN error('min_confidence must be a share from 0 to 1.')
    ELSE CAST(least(coalesce($min_count, 1), 1e18) AS BIGINT)
  END
