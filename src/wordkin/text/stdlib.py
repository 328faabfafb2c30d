"""The prose that every Python carries: docstrings and help topics, read without importing them."""

import ast
import re
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from wordkin.runtime.errors import WordkinError

_NOT_PROSE = {"site-packages", "dist-packages", "test", "tests", "idle_test", "encodings"}
# A triple-quoted string that opens a file or a block. Parsing every module would take seconds.
_DOCSTRING = re.compile(r'(?:\A(?:#.*\n|\s)*|:\n\s*)r?"""((?:[^"]++|"(?!""))*+)"""')
_BLANK_LINE = re.compile(r"\n\s*\n")
_ESCAPE = re.compile(r"\\[a-z]")
_LEAST_WORDS = 4


def stdlib_prose() -> list[tuple[str, str]]:
    """Each distinct paragraph, with the name of the module or package that it is in."""
    root, paragraphs = Path(sysconfig.get_path("stdlib")), dict[str, str]()
    for path in _modules(root):
        source = path.read_text("utf-8", "replace")
        texts = (
            _topics(source) if path.match("pydoc_data/topics.py") else _DOCSTRING.findall(source)
        )
        module = path.relative_to(root).parts[0].removesuffix(".py")
        for text in texts:
            for paragraph in _BLANK_LINE.split(_ESCAPE.sub(" ", text)):
                words = paragraph.split()
                if len(words) >= _LEAST_WORDS and ">>>" not in words:
                    paragraphs.setdefault(" ".join(words), module)
    if not paragraphs:
        raise WordkinError(f"This Python has no source files in {root}, so the demo has no text.")
    return list(paragraphs.items())


def _modules(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.suffix == ".py":
            yield path
        elif path.is_dir() and path.name not in _NOT_PROSE:
            yield from _modules(path)


def _topics(source: str) -> list[str]:
    tables = [node.value for node in ast.parse(source).body if isinstance(node, ast.Assign)]
    return [text for table in tables for text in ast.literal_eval(table).values()]
