"""From sources to documents to token ids."""
