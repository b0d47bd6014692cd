"""A study's settings, and the work that follows from them."""
