-- The rows that would still differ enough from those that are shown.
--
-- Reads: coded. Yields: the columns of coded.

SELECT *
FROM coded
WHERE $is_positive
  AND $has_room
  AND NOT list_has_any($codes, CAST([$worn_codes] AS INT[]))
  AND NOT list_contains(CAST([$shown_itemsets] AS INT[][]), list_sort($codes))
