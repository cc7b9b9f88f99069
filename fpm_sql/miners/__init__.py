"""The three miners. Each takes coded baskets and yields (codes, count) rows."""
