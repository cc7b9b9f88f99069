-- Number the itemsets, or refuse if they alone prove that there are too many rules.
--
-- If an itemset is confident from its rarest item, so is each rule with that item on the left.
-- Reads: found, items. Yields: id, codes, count.

WITH proven AS (
  SELECT
    sum(
      CASE WHEN len(codes) <= $max_consequent THEN pow(2, len(codes) - 1) ELSE len(codes) END - 1
    ) AS rules
  FROM found
  CROSS JOIN (SELECT list(lines ORDER BY code ASC) AS item_lines FROM items) AS listed
  WHERE len(codes) >= $min_length
    AND CAST(count AS DOUBLE) / list_min(list_select(item_lines, codes)) >= $min_confidence
)
SELECT CAST(row_number() OVER () AS INT) AS id, codes, count
FROM found
WHERE (SELECT if(rules > $max_results, CAST(error($refusal) AS BOOLEAN), TRUE) FROM proven)
