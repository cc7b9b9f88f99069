-- The covers that the level before left.
--
-- Reads: level. Yields: id, word, bits.

SELECT id, word, bits
FROM $level
WHERE word IS NOT NULL
