"""Which tokens of a text a probe compares, and which of their occurrences give keys."""

from collections.abc import Callable, Sequence

import numpy as np

from wordkin.attention.keys import FEWEST_OCCURRENCES
from wordkin.runtime.arrays import Array, Ints
from wordkin.runtime.checks import check_integer
from wordkin.runtime.errors import WordkinError

MAX_TOKENS = 1_000

Words = str | Sequence[str]


class Choice:
    """The tokens that were asked for. It is made before the text is read, to refuse early."""

    def __init__(
        self, targets: Words, rivals: int | Words, min_count: int, max_count: int, seed: int
    ) -> None:
        self.named, self.unnamed = _as_words("targets", targets), 0
        if np.isscalar(rivals) and not isinstance(rivals, str):
            self.unnamed = check_integer("rivals", rivals, least=0)
        else:
            self.named += _as_words("rivals", rivals)
        check_integer("The number of tokens", len(self.named) + self.unnamed, most=MAX_TOKENS)
        self.min_count = check_integer("min_count", min_count, least=FEWEST_OCCURRENCES)
        self.max_count = check_integer("max_count", max_count, least=self.min_count)
        self.seed = check_integer("seed", seed, least=0)

    def has_enough(self, counts: Ints, named_ids: Sequence[int]) -> bool:
        """Whether more text would give no token more keys."""
        full = counts >= self.max_count
        return bool(full[list(named_ids)].all() and full.sum() >= len(named_ids) + self.unnamed)

    def places(
        self,
        ids: Ints,
        usable: Array,
        passage_starts: Ints,
        named_ids: Sequence[int],
        name_of: Callable[[int], str],
    ) -> dict[str, Ints]:
        """For each token, places in ``ids`` that are ``usable``.

        Passages are taken whole, in one shuffled order. So few passages need to be looked at,
        and `Keys.thirds` does not score a query on the passages that it was designed on.
        """
        counts = np.bincount(ids[usable], minlength=max(named_ids) + 1)
        chosen = self._chosen(counts, named_ids, name_of)
        candidates = np.flatnonzero(usable & np.isin(ids, list(chosen)))
        ranks = np.random.default_rng(self.seed).permutation(len(passage_starts))
        passages = np.searchsorted(passage_starts, candidates, "right") - 1
        candidates = candidates[np.argsort(ranks[passages], kind="stable")]
        tokens = ids[candidates]
        return {
            name: candidates[tokens == token][: self.max_count] for token, name in chosen.items()
        }

    def _chosen(
        self, counts: Ints, named_ids: Sequence[int], name_of: Callable[[int], str]
    ) -> dict[int, str]:
        chosen: dict[int, str] = {}
        for token, name in zip(named_ids, self.named, strict=True):
            if token in chosen:
                raise WordkinError(f"{chosen[token]!r} and {name!r} are one token. Give it once.")
            if counts[token] < self.min_count:
                raise WordkinError(
                    f"{name!r} is too rare: it has {counts[token]} usable occurrences, and "
                    f"min_count is {self.min_count}. Give more text or a commoner word."
                )
            chosen[token] = name
        total = len(chosen) + self.unnamed
        for token in np.argsort(-counts, kind="stable")[:total].tolist():
            if len(chosen) < total and token not in chosen and counts[token] >= self.min_count:
                name = name_of(token)
                chosen[token] = f"{name} ({token})" if name in chosen.values() else name
        if self.unnamed and len(chosen) == len(named_ids):
            raise WordkinError(
                f"No other token has {self.min_count} usable occurrences, so the targets have no "
                "rival. Give more text or lower min_count."
            )
        return chosen


def _as_words(name: str, given: object) -> list[str]:
    words = np.atleast_1d(np.array(given, dtype=object)).tolist()
    if not words or not all(isinstance(word, str) for word in words):
        raise WordkinError(f"{name} must be a word or a list of words; got {given!r}.")
    return words
