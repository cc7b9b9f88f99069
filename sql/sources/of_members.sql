-- Each category with a name or a wider category of each of its items.
--
-- Reads: lines (with level), attributes. Yields: item (the category), and the attribute.

SELECT members.category AS item, attributes.attribute AS $role
FROM (SELECT DISTINCT item, $category AS category FROM lines WHERE basket IS NOT NULL) AS members
JOIN attributes ON attributes.item = members.item
