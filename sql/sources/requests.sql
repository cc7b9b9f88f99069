-- The requests of a log, in the columns that --where, --basket and --item can use.
--
-- Reads: a log. Yields: address, user, time, method, page, query, status, bytes, referrer, agent, line.

SELECT
  address,
  "user",
  time,
  method,
  CASE
    WHEN starts_with(target, '/') THEN split_part(split_part(target, '?', 1), ';', 1)
    ELSE nullif(regexp_extract(target, '^\w+://[^/]*(/[^?;]*)', 1), '')
  END AS page,
  if(contains(target, '?'), target[strpos(target, '?') + 1:], NULL) AS query,
  status,
  bytes,
  referrer,
  coalesce(agent, '-') AS agent,
  line
FROM $log
