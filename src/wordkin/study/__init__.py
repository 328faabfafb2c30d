"""Evidence for an answer: why words are similar, how stable that is, and what changed."""
