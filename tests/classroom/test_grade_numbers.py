"""Comparisons at their ties, and numbers that are typed."""

from fractions import Fraction
from pathlib import Path

import pytest
from classes import KEY, class_of, numbers, statuses
from students import fill_in, solved

import excel_nn
from excel_nn.lessons import WITH_EXERCISES, exercise_type

SPECS = {
    **{template: f'template = "{template}"' for template in WITH_EXERCISES},
    "relu": 'template = "backprop"\nactivation = "relu"',
    "sigmoid": 'template = "backprop"\nactivation = "sigmoid"',
}
RIGHT = ["=IF({a}>={b},1,0)", "=IF({a}<{b},0,1)", "=--({a}-{b}>=0)", "=IF(ROUND({a}-{b},9)>=0,1,0)"]
WRONG = ["=IF({a}>{b},1,0)", "=IF({a}<={b},0,1)", "=({a}-{b}>0)*1"]
SUM = "({input_1}*{weight_1}+{input_2}*{weight_2})"
NEW_SUM = "({input_1}*{new_weight_1}+{input_2}*{new_weight_2})"


pytestmark = pytest.mark.usefixtures("seeded_class")


def class_for(case, count):
    Path("spec.toml").write_text(SPECS[case])
    return class_of(count, "spec.toml")


@pytest.mark.parametrize(
    ("template", "comparisons"),
    [
        ("activation", [(0, "{signal_1}"), (1, "{signal_2}")]),
        ("perceptron", [(1, "{total}"), (1, SUM), (8, "{new_total}"), (8, NEW_SUM)]),
    ],
)
def test_each_comparison_is_tried_at_its_tie(here, template, comparisons):
    (handout,) = class_of(1, template)
    formulas, expected = solved(handout), []
    for task, signal in comparisons:
        for form in RIGHT + WRONG:
            entries = [*formulas[:task], form.format(a=signal, b="{threshold}"), *formulas[task + 1 :]]
            fill_in(handout, entries, Path(f"in/{len(expected):02}.xlsx"))
            expected.append(["wrong" if n == task and form in WRONG else "right" for n in range(len(formulas))])
    graded = excel_nn.grade("in", KEY)
    assert [statuses(each).split() for each in graded.hand_ins] == expected
    assert "it compares are equal" in (graded.feedback / "Student 00 (5).txt").read_text("utf-8")


@pytest.mark.parametrize("template", ["activation", "perceptron"])
def test_ties_are_exact_and_cover_every_comparison(template):
    exercise = exercise_type(template)()
    margins = [exercise.margins(givens, exercise.answers(givens)) for givens in exercise.ties()]
    assert all(0 in column for column in zip(*margins, strict=True))
    assert all(Fraction(value).denominator <= 2 for givens in exercise.ties() for value in givens.values())


@pytest.mark.parametrize(
    ("case", "task", "form"),
    [
        ("rbf", -1, "=IF({vote_1}%s{vote_2},1,2)"),
        ("relu", 8, "={last_delta}*{weight_h1_y}*({sum_1}%s0)"),
    ],
)
def test_a_tie_that_has_no_agreed_answer_may_go_either_way(here, case, task, form):
    (handout,) = class_for(case, 1)
    for index, sign in enumerate((">", ">=")):
        entries = solved(handout)
        entries[task] = form % sign
        fill_in(handout, entries, Path(f"in/{index}.xlsx"))
    assert [each.points for each in excel_nn.grade("in", KEY).hand_ins] == [len(entries)] * 2


@pytest.mark.parametrize("case", SPECS)
def test_one_number_everywhere_earns_nothing_and_rounded_hand_work_its_half(here, case):
    expected = []
    for index, handout in enumerate(class_for(case, 2)):
        honest = numbers(handout, 2)
        for number, constant in enumerate([0, "=0", "0,0", 1, 0.5, 0.01, 0.66, honest[-1]]):
            fill_in(handout, [constant] * len(honest), Path(f"in/{index}-{number}.xlsx"))
            expected.append(0)
        fill_in(handout, honest, Path(f"in/{index}-9.xlsx"))
        expected.append(len(honest) / 2)
    assert [each.points for each in excel_nn.grade("in", KEY).hand_ins] == expected


def test_zeros_after_the_point_where_one_gave_up_earn_nothing(here):
    (handout,) = class_of(1, "backprop")
    formulas = solved(handout)
    for done in range(1, 14):
        fill_in(handout, formulas[:done] + [0] * (14 - done), Path(f"in/{done:02}.xlsx"))
    assert [each.points for each in excel_nn.grade("in", KEY).hand_ins] == list(range(1, 14))


def test_zeros_that_truly_follow_from_a_slip_earn_their_half(here):
    (handout,) = class_of(1, "perceptron")
    total, output, _error, change_1, change_2, weight_1, weight_2, *_ = numbers(handout)
    entries = [total, 1 - output, 0, 0, 0, weight_1 - change_1, weight_2 - change_2, total, output]
    fill_in(handout, entries, Path("in/a.xlsx"))
    assert statuses(*excel_nn.grade("in", KEY).hand_ins) == "typed wrong" + " typed" * 7
