"""The Python interface. Each command of the CLI is the thin twin of something here."""
