-- The cells of a sheet as trimmed text, with NULL for an empty one.
--
-- Reads: the sheet. Yields: its columns.

SELECT nullif(trim(CAST(COLUMNS(*) AS TEXT), $blanks), '')
FROM $sheet
