-- Each itemset's subsets that are one item shorter.
--
-- Reads: numbered. Yields: id, count, code (the item taken out), codes.

SELECT
  id,
  count,
  codes[dropped] AS code,
  codes[1:dropped - 1] || codes[dropped + 1:len(codes)] AS codes
FROM (
  SELECT id, count, codes, unnest(generate_series(1, len(codes))) AS dropped
  FROM numbered
  WHERE len(codes) > 1
) AS places
