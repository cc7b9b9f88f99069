-- The rules that stay more confident than any with up to so many items of the antecedent dropped.
--
-- Items drop in ascending order, so each shorter antecedent is tried once. The fractions are
-- compared exactly, as products.
-- Reads: splits, links. Yields: the columns of splits.

WITH RECURSIVE rivals AS (
  SELECT
    antecedent,
    consequent,
    count,
    antecedent_count,
    antecedent AS part,
    id AS whole,
    0 AS code,
    0 AS dropped,
    FALSE AS is_as_confident
  FROM splits
  UNION ALL
  SELECT
    rivals.antecedent,
    rivals.consequent,
    rivals.count,
    rivals.antecedent_count,
    of_part.subset,
    of_whole.subset,
    of_part.code,
    rivals.dropped + 1,
    CAST(of_whole.subset_count AS BIGINT) * rivals.antecedent_count
      >= rivals.count * CAST(of_part.subset_count AS BIGINT)
  FROM rivals
  JOIN links AS of_part ON of_part.id = rivals.part AND of_part.code > rivals.code
  JOIN links AS of_whole
    ON CAST(of_whole.id AS BIGINT) * 4294967296 + of_whole.code
      = CAST(rivals.whole AS BIGINT) * 4294967296 + of_part.code
  WHERE NOT rivals.is_as_confident AND rivals.dropped < $most_dropped
)
SELECT splits.*
FROM splits
ANTI JOIN (SELECT antecedent, consequent FROM rivals WHERE is_as_confident) AS beaten
  ON beaten.antecedent = splits.antecedent AND beaten.consequent = splits.consequent
