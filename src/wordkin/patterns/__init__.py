"""Character n-grams: counting them, choosing some as patterns, and matching those."""
