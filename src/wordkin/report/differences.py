"""The page's account of change between groups."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from wordkin.report.company import WINDOW
from wordkin.report.examples import Request, contrast_lines
from wordkin.runtime.display import clipped
from wordkin.study.change import change
from wordkin.study.groups import Bins, Groups, Labels, column_of, groups_of
from wordkin.study.shuffling import LEVEL
from wordkin.text.concordance import Line
from wordkin.text.corpus import Corpus

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_LISTED = 200
_CONTEXTS, _LINES = 5, 3


@dataclass(frozen=True)
class Differences:
    """The result of `wordkin.change`, and the groups that it compared."""

    table: "DataFrame"
    groups: Groups
    by: str

    @property
    def significant(self) -> "DataFrame":
        return self.table[self.table["q"] <= LEVEL]

    @property
    def listed(self) -> "DataFrame":
        return self.significant.head(MOST_LISTED)

    def labels(self) -> list[str]:
        """The name of each document's group."""
        names = [*map(clipped, self.groups.names), ""]
        return [names[code] for code in self.groups.codes.tolist()]

    def overview(self) -> dict[str, Any]:
        """The groups and the test."""
        about = self.table.attrs
        return {
            "by": clipped(self.by),
            "groups": list(map(clipped, about["groups"])),
            "tokens": about["tokens"],
            "blocks": about["blocks"],
            "block": clipped(about["block"]),
            "tested": len(self.table),
            "significant": len(self.significant),
            "level": LEVEL,
        }

    def verdicts(self) -> dict[str, dict[str, Any]]:
        """For each word tested, its test and its frequency in each group.

        Only a significant word has contexts gained and lost: for any other they are noise.
        """
        rates = self.table[[f"per_million_{name}" for name in self.table.attrs["groups"]]]
        columns = ["word", "score", "p", "q", "before", "after", "gained", "lost"]
        verdicts = {}
        for row, own in zip(
            self.table[columns].to_dict("records"), np.round(rates.to_numpy(), 1), strict=True
        ):
            verdict = {name: float(f"{row[name]:.3g}") for name in ("score", "p", "q")}
            verdicts[row["word"]] = {**verdict, "rates": own.tolist()}
            if row["q"] <= LEVEL:
                verdicts[row["word"]] |= {
                    **{name: clipped(row[name]) for name in ("before", "after")},
                    **{n: list(map(clipped, row[n][:_CONTEXTS])) for n in ("gained", "lost")},
                }
        return verdicts

    def evidence(self, corpus: Corpus, seed: int) -> dict[str, tuple[list[Line], list[Line]]]:
        """For each listed word, lines from before and from after that show the difference."""
        codes = {name: code for code, name in enumerate(self.groups.names)}
        wanted = [
            Request(
                corpus.index[row["word"]],
                codes[row[group]],
                [corpus.index[context] for context in row[contexts][:_CONTEXTS]],
            )
            for row in self.listed.to_dict("records")
            for group, contexts in (("before", "lost"), ("after", "gained"))
        ]
        lines = contrast_lines(corpus, wanted, self.groups.codes, WINDOW, _LINES, seed)
        pairs = zip(lines[::2], lines[1::2], strict=True)
        return dict(zip(self.listed["word"], pairs, strict=True))


def compare(
    corpus: Corpus,
    by: Labels,
    bins: Bins,
    period: int | None,
    block: Labels | None,
    seed: int,
    threads: int | None,
) -> Differences:
    """Run `wordkin.change` with these options."""
    name, by = (by, by) if isinstance(by, str) else ("group", column_of(corpus, by, "by"))
    table = change(corpus, by, bins=bins, period=period, block=block, seed=seed, threads=threads)
    return Differences(table, groups_of(corpus, by, bins, period), name)
