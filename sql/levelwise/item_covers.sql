-- The cover of an itemset is the baskets that hold it. That of one item is its row of the matrix.
--
-- Reads: singles, matrix. Yields: id, word, bits.

SELECT singles.id, matrix.word, matrix.bits
FROM singles
JOIN matrix ON matrix.code = singles.code
