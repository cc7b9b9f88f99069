-- What the lines of an itemset's items are worth, in the baskets that hold all of it.
--
-- By way of text, the exact sum becomes the same DOUBLE on every engine.
-- Reads: covers, ranked, spots. Yields: id, value.

SELECT covers.grp, covers.id, CAST(CAST(sum(spots.value) AS TEXT) AS DOUBLE) AS value
FROM covers
JOIN (SELECT id, unnest(ranks) AS code FROM ranked) AS members ON members.id = covers.id
JOIN spots ON spots.cell = CAST(members.code AS BIGINT) * 4294967296 + covers.word
WHERE covers.bits & spots.bit <> 0
GROUP BY covers.grp, covers.id
