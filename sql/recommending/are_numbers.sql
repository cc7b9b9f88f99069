-- Whether all the times are plain numbers.
--
-- Reads: moments. Yields one row: are_numbers.

SELECT bool_and(regexp_matches(time, '^[0-9]+([.][0-9]+)?$')) AS are_numbers
FROM moments
