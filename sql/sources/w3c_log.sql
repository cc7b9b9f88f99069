-- The lines of W3C extended logs. Each follows the last #Fields line above it, and its time is UTC.
--
-- Reads: the files. Yields: the columns of common_log.

WITH numbered AS (
  SELECT row_number() OVER () AS place, filename, ltrim(line, chr(65279)) AS line
  FROM read_csv(
    $paths, columns = {'line': 'TEXT'}, delim = chr(1), header = FALSE, auto_detect = FALSE,
    quote = '', escape = '', comment = '', hive_partitioning = FALSE, strict_mode = FALSE,
    store_rejects = TRUE, filename = TRUE, compression = $compression
  )
),
headers AS (
  SELECT place, filename, split(trim(lower(line[9:])), ' ') AS names
  FROM numbered
  WHERE starts_with(line, '#Fields:')
),
dates AS (
  SELECT place, filename, split_part(trim(line[7:]), ' ', 1) AS day
  FROM numbered
  WHERE starts_with(line, '#Date:')
),
entries AS (
  SELECT line, names, day, split(trim(line), ' ') AS cells
  FROM numbered
  ASOF LEFT JOIN headers ON headers.filename = numbered.filename AND headers.place <= numbered.place
  ASOF LEFT JOIN dates ON dates.filename = numbered.filename AND dates.place <= numbered.place
  WHERE NOT starts_with(line, '#') AND trim(line) <> ''
)
SELECT
  cells[list_position(names, 'c-ip')] AS address,
  nullif(cells[list_position(names, 'cs-username')], '-') AS "user",
  TRY_CAST(
    coalesce(cells[list_position(names, 'date')], day) || ' ' || cells[list_position(names, 'time')]
    || '+00' AS TIMESTAMPTZ
  ) AS time,
  cells[list_position(names, 'cs-method')] AS method,
  concat_ws(
    '?',
    coalesce(cells[list_position(names, 'cs-uri-stem')], cells[list_position(names, 'cs-uri')]),
    nullif(cells[list_position(names, 'cs-uri-query')], '-')
  ) AS target,
  if(len(cells) = len(names), TRY_CAST(cells[list_position(names, 'sc-status')] AS SMALLINT), NULL)
    AS status,
  TRY_CAST(cells[list_position(names, 'sc-bytes')] AS BIGINT) AS bytes,
  nullif(cells[list_position(names, 'cs(referer)')], '-') AS referrer,
  replace(replace(cells[list_position(names, 'cs(user-agent)')], '+', ' '), '  ', ' +') AS agent,
  line
FROM entries
