import pytest

import wordkin


def test_a_notebook_shows_summaries_in_which_words_stay_text():
    corpus = wordkin.read([["<b>", "x", "y", "<b>"]])
    counts = wordkin.count(corpus)
    for shown in (corpus, counts, wordkin.embed(counts, 2, measure="count")):
        assert "<th>tokens</th><td>4</td>" in shown._repr_html_()
        assert "<b>" not in shown._repr_html_()


def test_results_are_not_mistaken_for_text():
    with pytest.raises(wordkin.WordkinError, match="counts hold none"):
        wordkin.collocates(wordkin.count(["a b"]), "a")
