"""How large a document and a config may be. Light enough for a Snakefile to import."""

MIN_WORDS = 3
"""A rank needs a word, its neighbour and a rival."""

MAX_WORDS = 16_000
"""Time and memory grow as the square: one float32 distance matrix is 1 GB at this size."""

MAX_EXCERPTED_WORDS = 100_000
"""Of a document that is cut into excerpts. It is tagged whole, in memory that grows with it."""

MAX_CHARACTERS = 20_000_000
"""Of a text file, or of one row of a table, as it is written. That is six times War and Peace."""

MAX_TREEBANK_CHARACTERS = 100_000_000
"""Of the CoNLL-U lines of one document: more than GitHub allows in a treebank's file."""

MAX_UNPACKED = 100_000_000
"""Bytes of a workbook or a Word file once it is unpacked. Their readers hold them whole."""

MAX_TAGS = 2_000_000
"""XML elements of a Word file: its paragraphs, runs of text and marks of formatting."""

MAX_TURNS = 200_000
"""Turns, captions or lines of speech in one transcript. An hour of talk has hundreds."""

MAX_CELLS = 20_000_000
"""Of the rectangle from a sheet's first cell to its last, empty cells included."""

MAX_UTTERANCE = 20_000
"""Characters of one utterance of CHAT, whose parser takes time as their square."""

MAX_NESTING = 100
"""Levels of lists and mappings inside one another, in a config or in a row of a table."""

POOLED_RESERVE = 4
"""A pooled form's occurrences are drawn from at most this many times as many documents, which
bounds the vectors that a study must keep."""
