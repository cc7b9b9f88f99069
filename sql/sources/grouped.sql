-- The order lines with the number of their group. From here on, a basket is a group and a key.
--
-- Reads: lines, groups. Yields: grp, basket, item.

SELECT groups.grp, basket, item, $carried
FROM lines
JOIN groups ON $is_own_group
