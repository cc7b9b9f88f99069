-- One code for each item of a result in which every group has codes of its own.
--
-- Reads: dictionary. Yields: code, item, text, old_code (one of those).

SELECT
  CAST(row_number() OVER (ORDER BY min($label) ASC) AS INT) AS code,
  min(item) AS item,
  text,
  min(code) AS old_code
FROM dictionary
GROUP BY text
ORDER BY code ASC
