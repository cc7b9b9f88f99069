-- The test baskets of two or more items, each with one item hidden.
--
-- Reads: lines, placed. Yields: basket, item, is_hidden.

SELECT basket, item, position = $chance % size + 1 AS is_hidden
FROM (
  SELECT
    basket,
    item,
    place,
    row_number() OVER (PARTITION BY basket ORDER BY item ASC) AS position,
    count(*) OVER (PARTITION BY basket) AS size
  FROM (
    SELECT DISTINCT lines.basket, lines.item, placed.place
    FROM lines
    JOIN placed ON placed.basket = lines.basket
    WHERE placed.is_test AND lines.item IS NOT NULL
  ) AS held
) AS positioned
WHERE size > 1
