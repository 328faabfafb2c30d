"""Result tables as files for a spreadsheet."""

import csv
from typing import TYPE_CHECKING

from wordkin.runtime.display import spreadsheet_text
from wordkin.runtime.outputs import PathLike, atomic_output

if TYPE_CHECKING:
    from pandas import DataFrame


def write_csv(frame: "DataFrame", path: PathLike) -> None:
    """Write UTF-8 in which all text is quoted, and none of it can run as a formula."""
    texts = frame.select_dtypes(exclude=["number", "bool"]).columns
    safe = frame.copy()
    safe[texts] = frame[texts].astype(object).map(_cell, na_action="ignore")
    with atomic_output(path) as file:
        safe.rename(columns=_cell).to_csv(
            file, index=False, quoting=csv.QUOTE_NONNUMERIC, errors="backslashreplace"
        )


def _cell(value: object) -> str:
    return spreadsheet_text(", ".join(map(str, value)) if isinstance(value, list) else str(value))
