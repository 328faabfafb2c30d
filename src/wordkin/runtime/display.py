"""Keeping users' words as text, and of a bearable length, wherever they are shown."""

import re
from abc import ABC, abstractmethod
from html import escape
from typing import Any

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


class Summarised(ABC):
    """Something that a notebook shows as the table of its summary."""

    @abstractmethod
    def summary(self) -> dict[str, Any]: ...

    def _repr_html_(self) -> str:
        facts = dict(self.summary())
        facts |= facts.pop("settings", {})
        rows = "".join(
            f"<tr><th>{escape(name)}</th><td>{escape(clipped(value, 200))}</td></tr>"
            for name, value in facts.items()
        )
        return (
            f'<table class="tex2jax_ignore"><caption>{escape(repr(self))}</caption>{rows}</table>'
        )


def clipped(value: object, most: int = 80) -> str:
    """``value`` as text of at most so many characters."""
    text = str(value)
    return text if len(text) <= most else f"{text[: most - 1]}…"
