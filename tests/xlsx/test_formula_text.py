"""Splitting a column of formulas once must give what splitting each of them gives."""

from hypothesis import given
from hypothesis import strategies as st

from excel_nn.xlsx.formula_text import Splitter

ROWS = st.sampled_from([1, 2, 10, 1_048_576, 1_048_577])
WORDS = [
    "A{}",
    "$B${}",
    "A{}:A{}",
    "C{}:$A{}",
    "'Q{}'!A{}",
    "LOG{}(1)",
    '"A{}"',
    "rate",
    "W{}_x",
    "$1:${}",
    "1E{}",
    "a{}",
]


@given(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=3), st.lists(st.tuples(*[ROWS] * 6), min_size=2, max_size=5)
)
def test_like_formulas_do_not_borrow_each_others_meaning(words, numbers):
    def splitter():
        return Splitter(["S", "Q1", "Q2"], {("", "rate"): "S!$A$1", ("", "W1_x"): "S!$A$2"})

    shared = splitter()
    for text in ("+".join(words).format(*rows) for rows in numbers):
        assert shared.formula(text, "S") == splitter()._split(text, "S", 0)
