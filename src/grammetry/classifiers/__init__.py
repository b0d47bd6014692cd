"""What geometry says of a word's role, and what vectors say of a document's topic."""
