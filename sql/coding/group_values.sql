-- One column of the groups, in the form of a dictionary.
--
-- Reads: groups. Yields: code, item.

SELECT grp AS code, $column AS item
FROM groups
