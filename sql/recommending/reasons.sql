-- Each antecedent with its offers, the best first. An offer is its priority and its item in one.
--
-- Reads: offers. Yields: id, codes, offers.

SELECT
  CAST(row_number() OVER () AS INT) AS id,
  antecedent AS codes,
  list_sort(list(CAST(priority AS BIGINT) * 4294967296 + item), CAST('ASC' AS TEXT)) AS offers
FROM offers
WHERE $fill OR len(antecedent) > 0
GROUP BY antecedent
