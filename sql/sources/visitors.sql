-- Each visitor's page views, and the count of their requests that are left out, by reason.
--
-- Whether a visitor is a robot shows only once all their requests are together.
-- Reads: the source. Yields: basket, address, agent, views, and the counts.

WITH judged AS (
  SELECT
    $basket AS basket,
    $item AS item,
    address,
    agent,
    page = '/robots.txt' AS is_robots_file,
    CASE
      WHEN address IS NULL OR time IS NULL OR status IS NULL THEN 1
      WHEN NOT (status BETWEEN 200 AND 299 OR status = 304) THEN 2
      WHEN $is_asset THEN 3
      WHEN $condition THEN 0
      ELSE 4
    END AS reason,
    line,
    $more
  FROM $source
)
SELECT
  basket,
  address,
  agent,
  list(struct_pack("time" := time, item := item, $carried)) FILTER (reason = 0) AS views,
  count(*) AS requests,
  count_if(reason = 1) AS broken,
  count_if(reason = 2) AS unsuccessful,
  count_if(reason = 3) AS assets,
  count_if(reason = 4) AS unwanted,
  bool_or(is_robots_file AND reason <> 1) AS reads_robots_file,
  min(if(reason = 1, line[:120], NULL)) AS example
FROM judged
GROUP BY basket, address, agent
