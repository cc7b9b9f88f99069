-- The name or the category of each coded item, in the form of a dictionary.
--
-- Reads: items, attributes. Yields: code, item.

SELECT items.code, attributes.attribute AS item
FROM items
LEFT JOIN attributes ON attributes.item = items.item
