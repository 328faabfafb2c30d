"""From counts to vectors, and what can be asked of them."""
