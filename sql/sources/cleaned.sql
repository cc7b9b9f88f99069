-- The rows that would be mined. A basket with no item keeps one row, so that it still counts.
--
-- Reads: lines, items. Yields: basket, item (as a code).

WITH coded AS (
  SELECT DISTINCT lines.grp, lines.basket, items.code AS item
  FROM lines
  LEFT JOIN items ON items.item = lines.item AND items.grp = lines.grp
  WHERE lines.basket IS NOT NULL
)
SELECT grp, basket, item
FROM (SELECT *, count(*) OVER (PARTITION BY grp, basket) AS size FROM coded) AS sized
WHERE item IS NOT NULL OR size = 1
