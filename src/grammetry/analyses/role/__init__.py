"""Grammatical role from geometry: Tables 1 and 3-6."""
