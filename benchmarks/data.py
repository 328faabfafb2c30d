"""The benchmarks' inputs, prepared once from the data folder."""

import lzma
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Data:
    folder: Path
    work: Path
    corpus: str
    peers: bool = True

    def prepared(self, name: str, make: Callable[[Path], object]) -> Path:
        """The work file ``name``, which ``make`` writes if it is not there yet."""
        path = self.work / name
        if not path.exists():
            unfinished = path.with_name(f"unfinished-{name}")
            make(unfinished)
            unfinished.replace(path)
        return path

    def raw(self, corpus: str | None = None) -> Path:
        """A corpus as plain text, cased and punctuated."""
        name = f"{corpus or self.corpus}.txt"
        packed = self.folder / "corpora" / f"{name}.xz"
        return self.prepared(name, lambda to: to.write_bytes(lzma.decompress(packed.read_bytes())))

    def tokenised(self, corpus: str | None = None) -> Path:
        """A corpus as the peers need it: lower-cased words between single spaces."""

        def make(to: Path) -> None:
            with self.raw(corpus).open(encoding="utf-8") as lines:
                text = "".join(" ".join(re.findall(r"\w+", line.lower())) + "\n" for line in lines)
            to.write_text(text, encoding="utf-8")

        return self.prepared(f"{corpus or self.corpus}.tokens.txt", make)
