-- Each spot with the customers of its basket, as numbers.
--
-- Reads: spots, lines, baskets. Yields: cell, bit, customer.

SELECT spots.grp, spots.cell, spots.bit, buyers.customer
FROM spots
JOIN (
  SELECT number, CAST(dense_rank() OVER (ORDER BY customer ASC) AS INT) AS customer
  FROM (SELECT DISTINCT grp, basket, customer FROM lines WHERE customer IS NOT NULL) AS bought
  JOIN baskets ON baskets.basket = bought.basket AND baskets.grp = bought.grp
) AS buyers ON buyers.number = spots.number
