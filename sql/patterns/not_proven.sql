-- True, or the refusal if the itemsets prove that there are too many rules.
--
-- Reads: proven. Yields one value.

SELECT if(is_too_many, CAST(error($refusal) AS BOOLEAN), TRUE)
FROM proven
