-- Each item with its rows of the lookup, of which there may be none or several.
--
-- Reads: lines, lookup. Yields: item, lookup_key, and any of label, level and across.

SELECT items.item, lookup.*
FROM (SELECT DISTINCT item FROM lines WHERE basket IS NOT NULL AND item IS NOT NULL) AS items
LEFT JOIN lookup ON $is_match
