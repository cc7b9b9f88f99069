-- How many items are missing from the lookup, and how many stand in it more than once.
--
-- Reads: looked_up. Yields one row: items, missing, repeated, example.

SELECT
  count(*) AS items,
  count(*) FILTER (copies = 0) AS missing,
  count(*) FILTER (copies > 1) AS repeated,
  min(CAST(item AS TEXT)) FILTER (copies = 0) AS example
FROM (SELECT item, count(lookup_key) AS copies FROM looked_up GROUP BY item) AS matched
