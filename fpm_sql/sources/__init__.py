"""From what the user has to order lines: (basket, item) rows in an engine."""
