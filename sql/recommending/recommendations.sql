-- Each suggestion with its basket's key, and the rule that is its reason.
--
-- Reads: suggestions, baskets, offers. Yields: basket, item, rank, antecedent, confidence, lift, count.

SELECT $key AS $name, item, rank, antecedent, confidence, lift, count
FROM suggestions
JOIN baskets ON baskets.number = suggestions.number
JOIN offers ON offers.priority = suggestions.priority
