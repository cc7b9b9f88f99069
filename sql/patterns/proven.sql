-- Whether the itemsets alone prove that there are too many rules, or links on the way to them.
--
-- If an itemset is confident from its j rarest items, so is each rule with those on the left.
-- That is tried for j up to 4, each j adding the rules that j + 1 does not.
-- Reads: found, items. Yields one row: is_too_many.

WITH sizes AS (
  SELECT
    sum(len(codes)) > greatest($max_results, $most_links) AS has_too_many_links,
    $is_unconstrained AND sum(pow(2, len(codes))) > $max_results AS is_in_doubt
  FROM found
),
ranked AS (
  SELECT list_sort(list_select(item_ranks, codes), CAST('ASC' AS TEXT)) AS ranks, count
  FROM found
  CROSS JOIN (SELECT list(rank ORDER BY code ASC) AS item_ranks FROM items) AS listed
  WHERE (SELECT is_in_doubt AND NOT has_too_many_links FROM sizes)
),
prefixes AS (
  SELECT ranks[1:j] AS ranks, j, least(len(ranks) - j, $max_consequent) AS free, len(ranks) AS length, count
  FROM (
    SELECT ranks, count, unnest(generate_series(1, least(len(ranks) - 1, 4))) AS j
    FROM ranked
    WHERE len(ranks) >= greatest($min_length, 2)
  ) AS places
)
SELECT
  (SELECT has_too_many_links FROM sizes)
  OR sum(pow(2, free) - if(j = 4, 1, pow(2, least(length - j - 1, $max_consequent)))) > $max_results
    AS is_too_many
FROM prefixes
JOIN ranked AS left_side ON left_side.ranks = prefixes.ranks AND len(left_side.ranks) <= 4
WHERE CAST(prefixes.count AS DOUBLE) / left_side.count >= $min_confidence
