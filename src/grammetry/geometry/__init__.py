"""From vectors to each word's geometry, measured once and without labels."""
