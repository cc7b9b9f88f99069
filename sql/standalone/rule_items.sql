-- Code the items of a table of rules, each paired with its bytes as the lines' items are.
--
-- Reads: the rules. Yields: code, rank, item.

SELECT
  CAST(row_number() OVER (ORDER BY item ASC) AS INT) AS code,
  code AS rank,
  {'bytes': if(typeof(item) = 'VARCHAR', encode(CAST(item AS TEXT)), NULL), 'value': item} AS item
FROM (SELECT DISTINCT unnest(antecedent || consequent) AS item FROM query_table(rules_table))
