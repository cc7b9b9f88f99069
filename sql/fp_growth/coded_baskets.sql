-- Each basket as the ranks of its items, without the rare ones.
--
-- Reads: lines, items. Yields: ranks.

SELECT list(items.rank) AS ranks
FROM lines
JOIN items ON items.item = lines.item AND items.grp = lines.grp
WHERE lines.basket IS NOT NULL
GROUP BY lines.grp, lines.basket
