-- The subsets that a constrained search has passed over: those that lack one more of its items.
--
-- Reads: shortened, traits, found. Yields: codes, and a count that is not yet known.

SELECT DISTINCT shortened.codes, CAST(NULL AS BIGINT) AS count
FROM shortened
JOIN traits ON traits.code = shortened.code
ANTI JOIN found ON found.codes = shortened.codes
WHERE traits.is_required OR traits.is_anchor
