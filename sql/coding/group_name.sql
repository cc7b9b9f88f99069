-- How a message names a group.
--
-- Reads: groups. Yields one row: name.

SELECT max(concat(', most of all in the group ', name)) AS name
FROM groups
WHERE grp = $group
