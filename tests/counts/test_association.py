import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics import BigramAssocMeasures as Nltk

from wordkin.counts.association import MEASURES, Contingency, pmi

cell = st.integers(1, 100_000)


def table(observed, row, column, total):
    return Contingency(np.array([float(observed)]), row, np.array([float(column)]), total)


@given(cell, cell | st.just(0), cell | st.just(0), cell)
def test_measures_agree_with_nltk(both, only_row, only_column, neither):
    row, column, total = (
        both + only_row,
        both + only_column,
        both + only_row + only_column + neither,
    )
    ours, theirs = table(both, row, column, total), (both, (row, column), total)
    expected = {
        "pmi": Nltk.pmi(*theirs),
        "ppmi": max(Nltk.pmi(*theirs), 0),
        "npmi": Nltk.pmi(*theirs) / -np.log2(both / total),
        "logdice": 14 + np.log2(Nltk.dice(*theirs)),
        "log_likelihood": Nltk.likelihood_ratio(*theirs),
        "t_score": Nltk.student_t(*theirs),
        "chi_squared": Nltk.chi_sq(*theirs),
    }
    got = {name: getattr(ours, name)()[0] for name in MEASURES}
    assert got == pytest.approx(expected, rel=1e-7, abs=1e-7)


def test_the_textbook_example():
    # "new companies" in Manning and Schütze, Foundations of Statistical NLP, section 5.3.
    new_companies = table(8, 15_828, 4_675, 14_307_668)
    assert new_companies.t_score()[0] == pytest.approx(0.999932, abs=1e-3)
    assert new_companies.chi_squared()[0] == pytest.approx(1.55, abs=0.01)


@pytest.mark.filterwarnings("error")
def test_a_table_with_one_filled_cell_has_finite_measures():
    alone = table(6, 6, 6, 6)
    assert [getattr(alone, name)()[0] for name in MEASURES] == [14, 0, 0, 1, 0, 0, 0]


def test_pmi_keeps_single_precision():
    values = pmi(np.float32([1, 8]), np.float32([2, 2]))
    assert values.dtype == np.float32
    np.testing.assert_allclose(values, np.log([0.5, 4]), rtol=1e-6)
