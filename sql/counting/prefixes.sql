-- Number the prefixes of the itemsets. Itemsets that start alike are counted together that far.
--
-- Reads: ranked. Yields: node, ranks.

SELECT CAST(row_number() OVER () AS INT) AS node, ranks
FROM (
  SELECT DISTINCT ranks[1:length] AS ranks
  FROM (SELECT ranks, unnest(generate_series(1, len(ranks))) AS length FROM ranked) AS lengths
) AS prefixes
