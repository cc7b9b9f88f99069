-- A table of rules with codes for its items, or an error if it is not of one set of baskets.
--
-- Reads: the rules, items. Yields: the columns of a rule.

WITH numbered AS MATERIALIZED (
  SELECT
    row_number() OVER () AS id,
    antecedent,
    consequent,
    count,
    antecedent_count,
    consequent_count,
    support,
    confidence,
    lift
  FROM query_table(rules_table)
),
lists AS (
  SELECT
    id,
    list_sort(list(code) FILTER (place <= size), CAST('ASC' AS TEXT)) AS antecedent,
    list(code) FILTER (place > size) AS consequent
  FROM (
    SELECT
      id,
      len(antecedent) AS size,
      unnest(antecedent || consequent) AS member,
      unnest(generate_series(1, len(antecedent) + len(consequent))) AS place
    FROM numbered
  )
  JOIN items ON items.item.value = member
  GROUP BY id
)
SELECT numbered.* REPLACE (lists.antecedent AS antecedent, lists.consequent AS consequent)
FROM numbered
JOIN lists ON lists.id = numbered.id
WHERE (
  SELECT
    CASE
      WHEN count(DISTINCT round(count / support)) > 1 OR count(DISTINCT (antecedent, consequent)) < count(*)
      THEN error('rules_table has the rules of several groups. Make a view of one.')
      ELSE TRUE
    END
  FROM numbered
)
