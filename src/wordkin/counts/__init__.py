"""Which words keep company, and how much more than by chance."""
