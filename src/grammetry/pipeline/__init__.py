"""The costly stages, from a corpus to its measured words, as jobs."""
