-- The binary matrix of items by baskets, 63 baskets to a word. Words of zeros are left out.
--
-- `cell` is one integer for the pair (code, word). A join on it can only run in the cheap order.
-- Reads: holdings. Yields: code, word, cell, bits.

SELECT
  grp,
  code,
  number // 63 AS word,
  CAST(code AS BIGINT) * 4294967296 + number // 63 AS cell,
  bit_or(CAST(1 AS BIGINT) << (number % 63)) AS bits
FROM holdings
GROUP BY grp, code, number // 63
