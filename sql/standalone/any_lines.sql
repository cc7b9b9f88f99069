-- The order lines of a table whose name, columns and types are known only when the macro is called.
--
-- A column's collation cannot be taken off without knowing its type, so each key and item is
-- paired with its bytes. An empty list is still a basket, hence the lines without an item.
-- Reads: the source. Yields: basket, item.

WITH picked AS (
  SELECT COLUMNS([item_column]) AS _fpm_items, COLUMNS($key_names)
  FROM (SELECT *, row_number() OVER () AS _fpm_row FROM query_table(source_table))
),
parts AS (
  SELECT
    _fpm_items AS items,
    row(UNPACK($keys)) AS value,
    concat_ws(' ', UNPACK(if(typeof($keys) = 'VARCHAR', hex(CAST($keys AS TEXT)), NULL))) AS bytes,
    [UNPACK(constant_or_null(TRUE, $keys))] AS present
  FROM picked
),
keyed AS MATERIALIZED (
  SELECT
    items,
    CASE
      WHEN basket_column IS NULL AND typeof(items) NOT LIKE '%]'
      THEN error('basket_column may be NULL only if item_column holds lists.')
      WHEN list_contains(split(lower(array_to_string($key_names, chr(0))), chr(0)), lower(item_column))
      THEN error('basket_column and item_column name the same column.')
      WHEN list_count(present) = len(present) THEN {'bytes': bytes, 'value': value}
    END AS basket
  FROM parts
)
SELECT
  basket,
  CASE
    WHEN item IS NOT NULL
    THEN {'bytes': if(typeof(item) = 'VARCHAR', encode(CAST(item AS TEXT)), NULL), 'value': item}
  END AS item
FROM (SELECT basket, unnest([items], recursive := TRUE) AS item FROM keyed)
UNION ALL
SELECT basket, NULL FROM keyed WHERE typeof(items) LIKE '%]'
