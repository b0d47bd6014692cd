"""From words to their vectors at every state of a model."""
