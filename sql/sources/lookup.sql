-- The columns of the lookup that the run needs.
--
-- Reads: the lookup. Yields: lookup_key, and any of label, level and across.

SELECT $columns
FROM $source
