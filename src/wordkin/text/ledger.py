"""What reading remembers of each batch, besides its tokens."""

from typing import Any, NamedTuple

from wordkin.text.batch import Batch, Notes, TokenBatch
from wordkin.text.metadata import Metadata
from wordkin.text.originals import Originals, Stretch


class Entry(NamedTuple):
    """Made from one batch wherever that is read, and sent to the `Ledger`."""

    documents: int
    size: int
    notes: Notes
    stretch: Stretch | None


def entry_of(batch: Batch | TokenBatch, keep_text: bool) -> Entry:
    if isinstance(batch, TokenBatch):
        return Entry(len(batch.documents), 0, batch.notes, None)
    stretch = Stretch.of(batch) if keep_text else None
    return Entry(len(batch.offsets) - 1 - batch.continued, len(batch.data), batch.notes, stretch)


class Ledger:
    """Joins the entries of all batches, which must come in order."""

    def __init__(self) -> None:
        self.originals = Originals()
        self._documents = self._empty_cells = 0
        self._tables: list[tuple[int, Any]] = []
        self._files: list[tuple[str, int]] = []
        self._units: dict[str, None] = {}
        self._columns: dict[str | None, None] = {}

    def add(self, entry: Entry) -> None:
        notes = entry.notes
        if entry.stretch is not None:
            self.originals.add(entry.stretch)
        if notes.rows is not None:
            self._tables.append((self._documents, notes.rows))
        self._documents += entry.documents
        self._empty_cells += notes.empty_cells
        self._files += notes.files
        self._units |= dict.fromkeys(notes.units)
        self._columns[notes.column] = None

    def metadata(self) -> Metadata:
        return Metadata(self._documents, self._tables, self._files)

    def facts(self) -> dict[str, Any]:
        facts: dict[str, Any] = {"unit": ", ".join(self._units)}
        if columns := ", ".join(filter(None, self._columns)):
            facts["column"] = columns
        if columns or self._empty_cells:
            facts["empty_cells"] = self._empty_cells
        return facts
