-- Each cell that says yes is the item that names its column.
--
-- Reads: cells. Yields: basket, item.

SELECT
  basket,
  CASE
    WHEN text IS NULL OR lower(text) IN ('0', '0.0', 'false', 'f', 'no', 'n', '?', '') THEN NULL
    WHEN lower(text) IN ('1', 'true', 't', 'yes', 'y', 'x')
      OR regexp_matches(text, '^[1-9][0-9]*([.]0*)?$')
    THEN name
    ELSE CAST(
      CAST(
        error(
          'A one-hot cell is 1, true, yes or a count, or 0, false, no or empty. The column '
          || name || ' has ' || text || '. Leave it out with --exclude-column, or name it as --basket.'
        ) AS INT
      ) AS TEXT
    )
  END COLLATE "C" AS item
FROM cells
