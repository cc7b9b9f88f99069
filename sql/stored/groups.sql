-- How a message names each group.
--
-- Reads: dictionary. Yields: grp, name.

SELECT code AS grp, text AS name
FROM dictionary
