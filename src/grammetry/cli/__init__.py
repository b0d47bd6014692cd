"""The `grammetry` command."""
