-- What the recommender gets to see of the test baskets.
--
-- Reads: tests. Yields: basket, item.

SELECT basket, item
FROM tests
WHERE NOT is_hidden
