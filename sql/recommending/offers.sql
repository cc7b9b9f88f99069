-- The rules that suggest one item, in the order in which they are heeded.
--
-- The popular items come last, as rules with no antecedent.
-- Reads: rules, popular. Yields: priority, antecedent, item, confidence, lift, count.

SELECT
  CAST(
    row_number() OVER (
      ORDER BY
        len(antecedent) = 0 ASC, confidence DESC, lift DESC, count DESC, item ASC,
        len(antecedent) ASC, antecedent ASC
    ) AS INT
  ) AS priority,
  *
FROM (
  SELECT antecedent, consequent[1] AS item, confidence, lift, count
  FROM rules
  WHERE len(consequent) = 1 AND $is_wanted
  UNION ALL
  SELECT CAST([] AS INT[]), code, CAST(baskets AS DOUBLE) / $baskets, 1, baskets FROM popular
) AS all_offers
ORDER BY priority ASC
