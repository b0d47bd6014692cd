"""From documents to tagged words."""
