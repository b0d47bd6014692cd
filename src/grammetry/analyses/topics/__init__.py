"""The topic probe: which words carry a document's topic."""
