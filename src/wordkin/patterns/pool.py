"""The grams of a corpus in an alphabet's categories, from which an initializer draws."""

from itertools import cycle, islice
from typing import Any

from wordkin.patterns.alphabet import UNKNOWN, Alphabet, Chars
from wordkin.patterns.coded import CodedText, TextSource, documents_of
from wordkin.patterns.mining import STRATEGIES, Strategy, ranked_grams
from wordkin.runtime.checks import check_choice
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Threads


class GramPool:
    """Characters that the alphabet does not list count as one and the same character."""

    def __init__(
        self,
        source: TextSource,
        chars: Chars | None,
        lengths: list[int],
        min_count: int,
        strategy: Strategy,
        seed: int,
        threads: int | None,
        reading: dict[str, Any],
    ) -> None:
        self._lengths, self._min_count, self._seed, self._threads = (
            lengths,
            min_count,
            seed,
            threads,
        )
        self._strategy = check_choice("strategy", strategy, STRATEGIES)
        given = None if chars is None else Alphabet(chars)
        text = CodedText.of(documents_of(source, threads=threads, **reading))
        self.alphabet = given or Alphabet([*text.by_frequency(), UNKNOWN])

        listed = set(self.alphabet.categories)
        others = [character for character in text.characters if character not in listed]
        # A space is among the characters of every coded text, whether it occurs or not.
        if others and (listed - {" "}).isdisjoint(text.characters):
            raise WordkinError(
                f"chars lists none of the corpus's characters, such as {''.join(others)!r:.30}, "
                "or only the space. Check the letter case, or leave chars out."
            )
        if len(others) > 1:
            text = text.translated([c if c in listed else others[0] for c in text.characters])
        self._text = text
        # Without <UNK> they are blanks, and a blank at the end of a gram is only padding.
        self._blank = "" if UNKNOWN in listed else "".join(others[:1])

        with Threads(threads) as executor:
            # If the longest length has a gram, its beginnings serve every shorter one.
            longest = ranked_grams(text, lengths[-1:], min_count, "sample", 1, seed, executor)
            if next(longest, None) is None:
                raise WordkinError(
                    f"The corpus has no gram of {lengths[-1]} characters with a count of at least "
                    f"{min_count}. Lower gram_lens or filter_over, or give more text."
                )

    def draw(self, count: int) -> list[list[int]]:
        """The ids of ``count`` patterns, which repeat only when the corpus has no more."""
        enough = count * len(self._lengths) if self._blank else count
        distinct: dict[str, None] = {}
        with Threads(self._threads) as executor:
            settings = (self._lengths, self._min_count, self._strategy, enough, self._seed)
            for gram in ranked_grams(self._text, *settings, executor):
                distinct[gram.rstrip(self._blank)] = None
                if len(distinct) == count:
                    break
        return [self.alphabet.ids(gram).tolist() for gram in islice(cycle(distinct), count)]
