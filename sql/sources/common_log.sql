-- The lines of Common and Combined logs. Where a line is broken, `time` or `status` is NULL.
--
-- Splitting at the quotes is several times quicker than a regular expression.
-- Reads: the files. Yields: address, user, time, request, status, bytes, referrer, agent, line.

WITH parts AS (
  SELECT line, split(replace(replace(line, '\\', '\x5C'), '\"', '\x22'), '"') AS parts
  FROM read_csv(
    $paths, columns = {'line': 'TEXT'}, delim = chr(0), header = FALSE, auto_detect = FALSE,
    quote = '', escape = '', comment = '', hive_partitioning = FALSE, strict_mode = FALSE,
    store_rejects = TRUE, compression = $compression
  )
  WHERE regexp_matches(line, '\S')
)
SELECT
  split_part(parts[1], ' ', 1) AS address,
  nullif(split_part(parts[1], ' ', 3), '-') AS "user",
  CAST(try_strptime(split_part(parts[1], '[', -1), '%d/%b/%Y:%H:%M:%S %z] ') AS TIMESTAMPTZ) AS time,
  split_part(parts[2], ' ', 1) AS method,
  split_part(parts[2], ' ', 2) AS target,
  if(len(parts) % 2 = 1, TRY_CAST(split_part(parts[3], ' ', 2) AS SMALLINT), NULL) AS status,
  TRY_CAST(split_part(parts[3], ' ', 3) AS BIGINT) AS bytes,
  nullif(parts[4], '-') AS referrer,
  parts[6] AS agent,
  line
FROM parts
