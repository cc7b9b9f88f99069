-- Number the itemsets, or refuse if they alone prove that there are too many rules.
--
-- Reads: found, proven. Yields: id, codes, count.

SELECT CAST(row_number() OVER () AS INT) AS id, codes, count
FROM found
WHERE (SELECT if(is_too_many, CAST(error($refusal) AS BOOLEAN), TRUE) FROM proven)
