-- The stored itemsets that reach a threshold, in the form that a miner yields.
--
-- Reads: result, totals. Yields: codes, count.

SELECT items AS codes, count
FROM result
JOIN totals ON totals.grp = result.grp
WHERE count >= totals.threshold AND length <= $max_length
