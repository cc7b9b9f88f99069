-- One basket, from a list of its items. They match as text, so that any type can be written plainly.
--
-- A line with no item keeps the basket even if the rules know none of its items.
-- Reads: items. Yields: basket, item.

SELECT 1 AS basket, items.item
FROM (SELECT unnest([have], recursive := TRUE) AS had UNION ALL SELECT NULL)
LEFT JOIN items
  ON CAST(items.item.value AS TEXT) = CAST(had AS TEXT)
  OR regexp_matches(typeof(items.item.value), '^(DECIMAL|DOUBLE|FLOAT)')
    AND TRY_CAST(CAST(items.item.value AS TEXT) AS DOUBLE) = TRY_CAST(CAST(had AS TEXT) AS DOUBLE)
