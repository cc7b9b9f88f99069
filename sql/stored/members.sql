-- One list column of a stored result, as if each row were a basket.
--
-- Reads: rows. Yields: basket, side, item, label, and the group's columns.

SELECT basket, $side AS side, $item AS item, $label AS label, $group
FROM (SELECT *, unnest(generate_series(1, len($list))) AS place FROM rows) AS places
