-- The page views of the visitors who are no robots.
--
-- Reads: visitors, robots. Yields: basket, item, time.

SELECT basket, viewed.*
FROM (
  SELECT basket, unnest(views) AS viewed
  FROM visitors
  ANTI JOIN robots ON robots.address = visitors.address AND robots.agent = visitors.agent
)
