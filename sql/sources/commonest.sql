-- Each item's most frequent name or category. Of equally frequent ones, the first wins.
--
-- Reads: rows. Yields: item, attribute.

SELECT item, attribute
FROM (
  SELECT
    item,
    attribute,
    row_number() OVER (PARTITION BY item ORDER BY count(*) DESC, attribute ASC) AS place,
    count(*) OVER (PARTITION BY item) AS rivals
  FROM (SELECT item, $attribute AS attribute FROM rows) AS pairs
  WHERE item IS NOT NULL AND attribute IS NOT NULL
  GROUP BY item, attribute
) AS placed
WHERE place = 1 AND $is_agreed
