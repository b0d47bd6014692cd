"""How many words a document may have. Light enough for a Snakefile to import."""

MIN_WORDS = 3
"""A rank needs a word, its neighbour and a rival."""

MAX_WORDS = 16_000
"""Time and memory grow as the square: one float32 distance matrix is 1 GB at this size."""
