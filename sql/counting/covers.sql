-- The baskets that hold each itemset, as words of bits: each prefix's AND its next item's.
--
-- Reads: nodes, matrix, ranked, prefixes. Yields: id, first_code, word, bits.

WITH RECURSIVE covers AS (
  SELECT matrix.grp, nodes.node, matrix.word, matrix.bits
  FROM nodes
  JOIN matrix ON matrix.code = nodes.code
  WHERE nodes.parent IS NULL
  UNION ALL
  SELECT covers.grp, nodes.node, covers.word, covers.bits & matrix.bits
  FROM covers
  JOIN nodes ON nodes.parent = covers.node
  JOIN matrix
    ON matrix.cell = CAST(nodes.code AS BIGINT) * 4294967296 + covers.word AND matrix.grp = covers.grp
  WHERE covers.bits & matrix.bits <> 0
)
SELECT covers.grp, ends.id, ends.first_code, covers.word, covers.bits
FROM covers
JOIN (
  SELECT id, node, ranked.ranks[1] AS first_code FROM ranked JOIN prefixes ON prefixes.ranks = ranked.ranks
) AS ends ON ends.node = covers.node
