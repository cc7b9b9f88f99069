-- Cut each visitor's events into visits: a new one starts after more than the gap of idle time.
--
-- Reads: events. Yields: basket, item.

WITH timed AS (
  SELECT basket AS visitor, item, $microseconds AS moment, $carried FROM events
),
marked AS (
  SELECT *, if(moment - lag(moment) OVER (PARTITION BY visitor ORDER BY moment ASC) <= $gap, 0, 1) AS is_first
  FROM timed
),
numbered AS (
  SELECT *, CAST(sum(is_first) OVER (PARTITION BY visitor ORDER BY moment ASC) AS INT) AS visit
  FROM marked
)
SELECT
  if(visitor IS NULL OR moment IS NULL, NULL, struct_pack(visitor := visitor, visit := visit)) AS basket,
  item,
  $carried
FROM numbered
