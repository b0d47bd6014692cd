"""The one way from documents to their words and geometry, for Python, commands and rules."""
