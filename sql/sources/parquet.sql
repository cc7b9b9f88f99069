-- The rows of Parquet files.
--
-- Reads: the files. Yields: their columns.

SELECT *
FROM read_parquet($paths, union_by_name = TRUE, hive_partitioning = FALSE)
