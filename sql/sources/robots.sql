-- The visitors that are robots: by their user agent, or because they fetch /robots.txt.
--
-- Reads: visitors. Yields: address, agent.

WITH agents AS MATERIALIZED (
  SELECT DISTINCT agent FROM visitors WHERE views IS NOT NULL
)
SELECT DISTINCT address, agent
FROM visitors
WHERE NOT $keeps_robots
  AND (reads_robots_file OR agent IN (SELECT agent FROM agents WHERE regexp_matches(agent, $robots)))
