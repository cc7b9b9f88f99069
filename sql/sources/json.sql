-- The rows of JSON files, with the types that all the rows suggest.
--
-- Reads: the files. Yields: a column for each key.

SELECT *
FROM read_json(
  $paths, compression = $compression, sample_size = -1, maximum_sample_files = -1,
  union_by_name = TRUE, hive_partitioning = FALSE
)
