-- Each prefix as the one before it and one more item.
--
-- Reads: prefixes. Yields: node, parent, code (the item's rank).

SELECT prefix.node, parent.node AS parent, prefix.ranks[len(prefix.ranks)] AS code
FROM prefixes AS prefix
LEFT JOIN prefixes AS parent ON parent.ranks = prefix.ranks[1:len(prefix.ranks) - 1]
