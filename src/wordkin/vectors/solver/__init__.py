"""The truncated SVD, and the operators that it multiplies by."""
