-- The rows of a CSV file. Every cell is trimmed text, and an empty cell is NULL.
--
-- Nothing is left to the sniffer: past its sample it turns 007 into 7 and skips rows.
-- Reads: the file. Yields: the columns of its header.

SELECT nullif(trim(COLUMNS(*), $blanks), '')
FROM read_csv(
  $path, columns = $columns, delim = $delimiter, skip = $skip, header = TRUE,
  auto_detect = FALSE, quote = '"', escape = '"', comment = '', hive_partitioning = FALSE
)
