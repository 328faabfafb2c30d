"""Keeping users' words as text wherever they are shown."""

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
