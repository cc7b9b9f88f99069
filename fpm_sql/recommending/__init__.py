"""Ranked next items from rules, and a backtest of them."""
