"""Fetching, inspecting and running a model: from words to their states."""
