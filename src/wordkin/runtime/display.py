"""Keeping users' words as text, and of a bearable length, wherever they are shown."""

import re

# Control characters, line separators, lone surrogates and the marks that reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# What starts a formula, and the apostrophe that guards against one, so that it can be undone.
_GUARDED = tuple("=+-@＝＋－＠'")


def printable(text: str) -> str:
    """``text`` with anything that would steer a terminal or a renderer spelled as an escape."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def spreadsheet_text(text: str) -> str:
    """``text`` after an apostrophe, if a spreadsheet would otherwise run it as a formula."""
    return f"'{text}" if text.lstrip().startswith(_GUARDED) else text


def clipped(value: object, most: int = 80) -> str:
    """``value`` as text of at most so many characters."""
    text = str(value)
    return text if len(text) <= most else f"{text[: most - 1]}…"
