"""Thin adapters for the databases that run our steps."""
