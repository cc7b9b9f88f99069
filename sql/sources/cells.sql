-- One row for each cell, with the name of its column.
--
-- Reads: rows. Yields: basket, place, name, text, number.

SELECT
  basket,
  place,
  names[place] AS name,
  item[place] COLLATE "C" AS text,
  CAST($number AS DOUBLE) AS number,
  $carried
FROM (SELECT *, unnest(generate_series(1, len(item))) AS place FROM rows) AS places
CROSS JOIN (SELECT [$names] AS names) AS header
