-- The order lines of baskets that came with their items as JSON.
--
-- Reads: baskets. Yields: basket, text.

SELECT basket, unnest(from_json(items, $types)) AS text
FROM baskets
