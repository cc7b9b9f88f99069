-- Rules with the value and the customers that were stored with their itemsets.
--
-- Reads: rules, result. Yields: the columns of both.

SELECT rules.*, $columns
FROM rules
JOIN result ON result.items = list_sort(rules.antecedent || rules.consequent)
