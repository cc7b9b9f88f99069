-- The itemsets to count, and nothing else of them.
--
-- Reads: rows. Yields: id, codes.

SELECT grp, id, codes
FROM rows
WHERE len(codes) >= $min_length
