-- An itemset's cover is the baskets that hold it. For one item, that is its row of the matrix.
--
-- Reads: singles, matrix. Yields: id, word, bits.

SELECT singles.id, matrix.word, matrix.bits
FROM singles
JOIN matrix ON matrix.code = singles.code
