-- The order lines of the sample shop.
--
-- Reads: one text, with semicolons between the rows. Yields: order_id, day, store, product, quantity.

SELECT
  CAST(cells[1] AS INT) AS order_id,
  CAST(cells[2] AS DATE) AS day,
  cells[3] AS store,
  cells[4] AS product,
  CAST(cells[5] AS INT) AS quantity
FROM (SELECT split(unnest(split($text, ';')), ',') AS cells)
