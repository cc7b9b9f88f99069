"""Stored results: opening them, and what can be made of them without mining again."""
