"""Keeping one enormous word from taking over a figure or a page."""


def clipped(value: object, most: int = 80) -> str:
    """``value`` as text of at most so many characters."""
    text = str(value)
    return text if len(text) <= most else f"{text[: most - 1]}…"
