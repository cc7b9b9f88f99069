-- The best offers for each basket: each item once, and none that the basket has.
--
-- One reason's offers down to `depth` would fill all the places, so none of any reason that comes
-- after them can get one. An item that the basket has is offered at -1, which beats and so
-- removes its real offers.
-- Reads: matches, reasons, held. Yields: number, rank, priority.

WITH cutoffs AS MATERIALIZED (
  SELECT number, depth, coalesce(min(offers[depth]), 9223372036854775807) AS cutoff
  FROM (
    SELECT matches.number, id, CAST($limit + coalesce(size, 0) AS INT) AS depth
    FROM matches
    LEFT JOIN (SELECT number, count(*) AS size FROM held GROUP BY number) AS sizes
      ON sizes.number = matches.number
  ) AS depths
  JOIN reasons ON reasons.id = depths.id
  GROUP BY number, depth
),
candidates AS (
  SELECT matches.number, cutoff, unnest(offers[1:depth]) AS offer
  FROM matches
  JOIN cutoffs ON cutoffs.number = matches.number
  JOIN reasons ON reasons.id = matches.id
  WHERE offers[1] <= cutoff
),
best AS (
  SELECT cell // 4294967296 AS number, min(offer) AS offer
  FROM (
    SELECT CAST(number AS BIGINT) * 4294967296 + offer % 4294967296 AS cell, offer
    FROM candidates
    WHERE offer <= cutoff
    UNION ALL
    SELECT CAST(number AS BIGINT) * 4294967296 + code, -1 FROM held
  ) AS offered
  GROUP BY cell
  HAVING min(offer) > 0
)
SELECT number, CAST(rank AS INT) AS rank, CAST(offer // 4294967296 AS INT) AS priority
FROM (
  SELECT number, offer, row_number() OVER (PARTITION BY number ORDER BY offer ASC) AS rank FROM best
) AS ranked
WHERE rank <= $limit
