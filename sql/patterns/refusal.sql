-- What to say if there are too many rules.
--
-- Reads: nothing. Yields one row: message.

SELECT $refusal AS message
