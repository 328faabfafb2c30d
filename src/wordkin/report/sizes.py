"""Keeping the page small enough to mail, whatever the corpus holds."""

MOST_BYTES = 14_500_000
LONGEST_WORD = 80


def clipped(value: object, most: int = LONGEST_WORD) -> str:
    """``value`` as text of at most so many characters."""
    text = str(value)
    return text if len(text) <= most else f"{text[: most - 1]}…"
