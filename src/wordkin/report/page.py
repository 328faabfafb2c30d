"""Putting the page together: its template, its scripts and as many words as fit."""

import base64
import hashlib
import json
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from wordkin.report.entries import Entry

# Mail grows an attachment by a third, and many servers stop at 20 MB.
MOST_BYTES = 14_500_000
_SCRIPTS = ("elements.js", "search.js", "charts.js", "word.js", "main.js")


def render(entries: Sequence[Entry], data: dict[str, Any], **context: Any) -> bytes:
    """The page, with as many of ``entries``, from the first, as keep it within the limit.

    ``data`` goes to the page's scripts and ``context`` to its template.
    """
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["grouped"] = "{:,}".format
    scripts = {"own": "".join(map(_asset, _SCRIPTS)), "plotly": get_plotlyjs()}
    context |= {
        "style": Markup(_asset("page.css")),
        "scripts": {name: Markup(script) for name, script in scripts.items()},
        "digests": [_digest(script) for script in scripts.values()],
        "data": _json(data),
        "wanted": len(entries),
    }
    template = environment.get_template("page.html")
    written = [_json(entry) for entry in entries]
    room = MOST_BYTES - len(_encoded(template.render(context, entries=[])))
    fitting = np.searchsorted(np.cumsum([len(_encoded(one)) + 1 for one in written]), room)
    return _encoded(template.render(context, entries=written[:fitting]))


def _asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text("utf-8")


def _json(value: object) -> Markup:
    return htmlsafe_json_dumps(value, json.dumps, ensure_ascii=False, separators=(",", ":"))


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")  # which JSON reads as the lone surrogate


def _digest(script: str) -> str:
    """How a content security policy names the scripts that may run."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
