-- The baskets that hold each itemset, a row for each line of its rarest item.
--
-- Reads: covers, spots. Yields: id, and the columns of spots.

SELECT covers.id, spots.*
FROM covers
JOIN spots ON spots.cell = CAST(covers.first_code AS BIGINT) * 4294967296 + covers.word
WHERE covers.bits & spots.bit <> 0
