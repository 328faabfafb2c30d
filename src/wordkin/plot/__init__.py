"""Figures, drawn with matplotlib. Each function returns its axes."""
