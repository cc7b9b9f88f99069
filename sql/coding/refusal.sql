-- What to say if there are too many itemsets. A long basket is the usual cause, so name it.
--
-- Reads: basket_sizes, items, baskets, totals. Yields one row: message.

WITH longest AS (
  SELECT items.grp, number, size
  FROM basket_sizes
  JOIN items ON items.code = basket_sizes.code
  WHERE $is_in_crowded_group
  ORDER BY size DESC, number ASC
  LIMIT 1
)
SELECT
  concat(
    'Too many results: more than ', $max_results, ' itemsets or candidates at a minimum count of ',
    totals.threshold, $group_name, '. The longest basket, ', CAST($key AS TEXT), ', has ',
    longest.size, ' items that may be frequent, and n items make 2^n - 1 itemsets. ',
    'Raise --min-support or --min-count, set --max-length, leave long baskets out, ',
    'or raise --max-results.'
  ) AS message
FROM longest
JOIN baskets ON baskets.number = longest.number
JOIN totals ON totals.grp = longest.grp
