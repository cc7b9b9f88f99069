-- Each itemset with its items by rank, the rarest first, which keeps every cover small.
--
-- Reads: wanted, items. Yields: id, ranks.

SELECT id, list_sort(list_select(item_ranks, codes), CAST('ASC' AS TEXT)) AS ranks
FROM wanted
CROSS JOIN (SELECT list(rank ORDER BY code ASC) AS item_ranks FROM items) AS listed
