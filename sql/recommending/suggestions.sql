-- The best offers for each basket: each item once, and none that the basket has.
--
-- One reason's first offers are enough to fill a basket's places, so no later offer of any
-- reason can get one.
-- Reads: matches, reasons, held. Yields: number, rank, priority.

WITH cutoffs AS (
  SELECT number, coalesce(min(offers[depth]), 9223372036854775807) AS cutoff
  FROM matches
  JOIN reasons ON reasons.id = matches.id
  GROUP BY number
),
candidates AS (
  SELECT matches.number, cutoff, unnest(offers[1:depth]) AS offer
  FROM matches
  JOIN reasons ON reasons.id = matches.id
  JOIN cutoffs ON cutoffs.number = matches.number
  WHERE offers[1] <= cutoff
),
best AS (
  SELECT number, CAST(offer % 4294967296 AS INT) AS code, min(offer) AS offer
  FROM candidates
  WHERE offer <= cutoff
  GROUP BY number, offer % 4294967296
)
SELECT number, CAST(rank AS INT) AS rank, CAST(offer // 4294967296 AS INT) AS priority
FROM (
  SELECT best.number, offer, row_number() OVER (PARTITION BY best.number ORDER BY offer ASC) AS rank
  FROM best
  ANTI JOIN held ON held.number = best.number AND held.code = best.code
) AS ranked
WHERE rank <= $limit
