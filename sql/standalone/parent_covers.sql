-- The covers that the level before left.
--
-- Reads: a level. Yields: id, word, bits.

SELECT id, word, bits
FROM $level
WHERE word IS NOT NULL
