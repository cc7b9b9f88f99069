-- Number the groups from 1, in their order. NULL is a group too.
--
-- Reads: lines. Yields: grp, the columns of --by, name.

SELECT CAST(row_number() OVER (ORDER BY $order) AS INT) AS grp, $columns, concat($name) AS name
FROM lines
GROUP BY $columns
