-- The visitors that are robots: by their user agent, or because they fetch /robots.txt.
--
-- min(agent) keeps the planner from matching the patterns once for each visitor.
-- Reads: visitors. Yields: address, agent.

WITH robot_agents AS (
  SELECT agent
  FROM (SELECT min(agent) AS agent FROM visitors GROUP BY agent)
  WHERE list_contains([$matches], TRUE)
)
SELECT DISTINCT address, agent
FROM visitors
WHERE NOT $keeps_robots AND (reads_robots_file OR agent IN (SELECT agent FROM robot_agents))
