-- A stored result with codes for its items again.
--
-- Reads: rows, lines (its members), items. Yields: the columns of the result.

SELECT lists.grp, $columns
FROM rows
JOIN (
  SELECT lines.grp, basket, $lists
  FROM lines
  JOIN items ON items.item = lines.item AND items.grp = lines.grp
  GROUP BY lines.grp, basket
) AS lists ON lists.basket = rows.basket
