-- The items of stored itemsets, in the form of coding/items.
--
-- Reads: dictionary, result. Yields: code, rank, item (as text).

SELECT dictionary.code, dictionary.code AS rank, result.grp, dictionary.text AS item
FROM dictionary
LEFT JOIN result ON result.length = 1 AND result.items[1] = dictionary.code
