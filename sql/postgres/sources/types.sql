-- What each column's type is: for an array that of its elements, and for a domain that of its base.
--
-- Reads: the catalog. Yields: base, native, is_array, labels (of an enum).

SELECT
  CAST(base.typname AS TEXT) AS base,
  format_type(member.oid, nullif(wanted.size, -1)) AS native,
  own.typcategory = 'A' AS is_array,
  (
    SELECT list(CAST(enumlabel AS TEXT) ORDER BY enumsortorder ASC)
    FROM pg_catalog.pg_enum
    WHERE enumtypid = base.oid
  ) AS labels
FROM (
  SELECT unnest([$types]) AS type, unnest([$sizes]) AS size, generate_series(1, $columns) AS place
) AS wanted
JOIN pg_catalog.pg_type AS own ON own.oid = wanted.type
JOIN pg_catalog.pg_type AS member ON member.oid = if(own.typcategory = 'A', own.typelem, own.oid)
JOIN pg_catalog.pg_type AS base ON base.oid = if(member.typtype = 'd', member.typbasetype, member.oid)
ORDER BY wanted.place ASC
