-- The rows of JSON files. The types come from all the rows, and no string is taken for a date.
--
-- Reads: the files. Yields: a column for each key.

SELECT *
FROM read_json(
  $paths, compression = $compression, sample_size = -1, maximum_sample_files = -1,
  dateformat = 'none %Y', timestampformat = 'none %Y', union_by_name = TRUE,
  hive_partitioning = FALSE
)
