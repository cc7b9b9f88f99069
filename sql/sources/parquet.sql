-- The rows of Parquet files.
--
-- Reads: the files. Yields: their columns.

SELECT *
FROM read_parquet($paths, hive_partitioning = FALSE)
