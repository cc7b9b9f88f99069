"""The one way through: source, coded baskets, a miner, patterns, and the result."""
