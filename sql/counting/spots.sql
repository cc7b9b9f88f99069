-- Where each line of a wanted item stands in the binary matrix.
--
-- Reads: lines, items, baskets, nodes. Yields: code (the item's rank), number, cell, bit.

SELECT
  baskets.grp,
  items.rank AS code,
  baskets.number,
  CAST(items.rank AS BIGINT) * 4294967296 + baskets.number // 63 AS cell,
  CAST(1 AS BIGINT) << (baskets.number % 63) AS bit,
  $more
FROM lines
JOIN items ON items.item = lines.item AND $is_own_item
JOIN baskets ON baskets.basket = lines.basket AND baskets.grp = lines.grp
WHERE items.rank IN (SELECT code FROM nodes)
