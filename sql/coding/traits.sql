-- What the constraints say of each item.
--
-- Reads: items. Yields: code, is_required, is_anchor, may_lead, may_follow.

SELECT
  code,
  $is_required AS is_required,
  $is_anchor AS is_anchor,
  $may_lead AS may_lead,
  $may_follow AS may_follow
FROM items
