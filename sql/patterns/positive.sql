-- The rules that are more confident than the one with an empty antecedent.
--
-- Reads: splits, numbered, totals. Yields: the columns of splits, and antecedent_count.

SELECT splits.*, antecedent.count AS antecedent_count
FROM splits
JOIN numbered AS antecedent ON antecedent.id = splits.antecedent
JOIN numbered AS consequent ON consequent.id = splits.consequent
JOIN totals ON totals.grp = antecedent.grp
WHERE splits.count * totals.baskets > antecedent.count * consequent.count
