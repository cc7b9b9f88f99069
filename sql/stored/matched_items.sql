-- The items of a stored result with the data's own, ranked rarest first. Some are in no basket.
--
-- Reads: matches, items. Yields: code, rank, item.

SELECT
  matches.code,
  CAST(row_number() OVER (ORDER BY coalesce(items.lines, 0) ASC, matches.code ASC) AS INT) AS rank,
  items.item
FROM matches
LEFT JOIN items ON items.code = matches.data_code
