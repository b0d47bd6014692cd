"""Fetching corpora, taggers and weights. No other package uses the network."""
