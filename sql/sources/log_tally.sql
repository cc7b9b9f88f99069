-- How many requests were left out, by reason.
--
-- The reader sets aside lines that are not UTF-8, and lists them in reject_errors.
-- Reads: visitors, robots. Yields one row: requests, the counts, example (of a broken line).

SELECT
  CAST(coalesce(sum(COLUMNS(['requests', 'broken', 'unsuccessful', 'assets', 'unwanted'])), 0) AS BIGINT),
  CAST(coalesce(sum(len(views)) FILTER (robots.address IS NOT NULL), 0) AS BIGINT) AS robots,
  (SELECT count(*) FROM reject_errors) AS undecodable,
  min(example) AS example
FROM visitors
LEFT JOIN robots ON robots.address = visitors.address AND robots.agent = visitors.agent
