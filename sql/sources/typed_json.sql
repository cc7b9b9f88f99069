-- The rows of JSON files, with the types given.
--
-- Reads: the files. Yields: those columns.

SELECT *
FROM read_json(
  $paths, compression = $compression, columns = $columns, records = $records,
  hive_partitioning = FALSE
)
