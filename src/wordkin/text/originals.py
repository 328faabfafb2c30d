"""Giving back a document's own text."""

from wordkin.text.batch import Batch, TokenBatch


class Originals:
    """The text of the batches that were read."""

    def __init__(self) -> None:
        self._texts: list[Batch] = []

    def add(self, batch: Batch | TokenBatch) -> None:
        if isinstance(batch, Batch):
            self._texts.append(batch)

    def text(self, document: int) -> str | None:
        """The document's text, or None if it came as tokens."""
        for batch in self._texts:
            if document < len(batch.offsets) - 1:
                start, end = batch.offsets[document : document + 2]
                return batch.data[start:end].tobytes().decode().strip()
            document -= len(batch.offsets) - 1
        return None
