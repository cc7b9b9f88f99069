-- One more figure for each row. Where no basket gives one, it is 0.
--
-- Reads: rows, figures. Yields: the columns of rows, and the figure.

SELECT rows.*, coalesce($figure, 0) AS $name
FROM rows
LEFT JOIN figures ON figures.id = rows.id AND figures.grp = rows.grp
