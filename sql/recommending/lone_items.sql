-- Each item as a basket of its own, and as an item.
--
-- Reads: dictionary. Yields: basket, item, code, rank.

SELECT code AS basket, code AS item, code, code AS rank
FROM dictionary
