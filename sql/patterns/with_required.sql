-- Give the required items back to the itemsets that were found in their baskets.
--
-- Reads: found, required. Yields: codes, count.

SELECT codes, count
FROM (
  SELECT list_sort(found.codes || required.codes, CAST('ASC' AS TEXT)) AS codes, found.count
  FROM found
  JOIN required ON required.grp = found.grp
  UNION ALL
  SELECT codes, count FROM required WHERE is_of_kind
) AS whole
WHERE len(codes) <= $max_length
