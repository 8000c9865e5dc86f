"""The usual mistakes, and what a student reads about them."""

import re
from pathlib import Path
from random import Random

import pytest
from classes import KEY, PERFECT, class_of, numbers
from students import fill_in, solved

import excel_nn
from excel_nn.classroom.spelling import as_shown
from excel_nn.locales import speaking

pytestmark = pytest.mark.usefixtures("seeded_class")

MISTAKES = {
    "backprop": [
        (0, "={input_1}*{weight_in1_h1}+{input_2}*{weight_in2_h1}", "bias"),
        (4, "={hidden_1}*{weight_h1_y}+{hidden_2}*{weight_h2_y}", "bias"),
        (5, "=1/1+EXP(-{last_sum})", "brackets"),
        (5, "=1/(1+EXP({last_sum}))", "minus"),
        (5, "1/(1+EXP(-{last_sum}))", "no_equals"),
        (6, "=LN(IF({target}=1,{output},1-{output}))", "minus"),
        (7, "={target}-{output}", "minus"),
        (11, "={weight_h1_y}+{learning_rate}*{outer_gradient}", "minus"),
        (12, "={delta_1}*x1", "empty_cell"),
        (12, "={delta_1}*{input_2}", None),
    ],
    "sigmoid-fit": [
        (0, "={coefficient_1}/(1+EXP(-{coefficient_2}*({point_x_1}+{coefficient_3})))", "bias"),
        (0, "={coefficient_1}/1+EXP(-{coefficient_2}*({point_x_1}+{coefficient_3}))+{coefficient_4}", "brackets"),
        (0, "={coefficient_1}/(1+EXP({coefficient_2}*({point_x_1}+{coefficient_3})))+{coefficient_4}", "minus"),
    ],
    "rbf": [(7, "=EXP(-{exponent_1})", "minus")],
}


@pytest.mark.parametrize("template", MISTAKES)
def test_each_usual_mistake_is_named_and_no_other_task_is_blamed(here, template):
    (handout,) = class_of(1, template)
    formulas, expected = solved(handout), []
    for index, (task, entry, mistake) in enumerate(MISTAKES[template]):
        fill_in(handout, [*formulas[:task], entry, *formulas[task + 1 :]], Path(f"in/{index}.xlsx"))
        expected.append([(0, mistake) if other == task else (1, None) for other in range(len(formulas))])
    hand_ins = excel_nn.grade("in", KEY).hand_ins
    assert [[(mark.points or 0, mark.mistake) for mark in each.marks] for each in hand_ins] == expected


def test_a_mistake_is_named_in_a_typed_number_too(here):
    (handout,) = class_of(1)
    entries = numbers(handout)
    fill_in(handout, [-entries[0], *entries[1:5], round(1 - entries[5], 3)], Path("in/a.xlsx"))
    marks = excel_nn.grade("in", KEY).hand_ins[0].marks
    assert [(marks[at].status, marks[at].mistake) for at in (0, 5)] == [("wrong", "minus")] * 2


@pytest.mark.parametrize(("template", "tasks"), [("activation", (0, 1)), ("perceptron", (1, 2, 8)), ("rbf", (13,))])
def test_an_empty_cell_earns_nothing_by_luck(here, template, tasks):
    (handout,) = class_of(1, template)
    formulas = solved(handout)
    # Between them, these give each of the possible answers.
    lucky = ["=x1", "=IF(X1>=0,1,0)", "=X1-1", "=IF(X1>Z2,1,2)", "=SUM(X1:X2)"]
    for index, entry in enumerate(lucky):
        fill_in(handout, [entry if at in tasks else it for at, it in enumerate(formulas)], Path(f"in/{index}.xlsx"))
    marks = [each.marks[task] for each in excel_nn.grade("in", KEY).hand_ins for task in tasks]
    assert {(mark.points, mark.mistake) for mark in marks} == {(0, "empty_cell")}


@pytest.mark.parametrize(
    ("lang", "quoted", "advice"),
    [
        ("en", "=ROUND(1/1+EXP(-G10),3)*IF(0.5>0,1,0)", "needs brackets"),
        ("ru", "=ОКРУГЛ(1/1+EXP(-G10);3)*ЕСЛИ(0,5>0;1;0)", "взять в скобки"),
        ("kk", "=ОКРУГЛ(1/1+EXP(-G10);3)*ЕСЛИ(0,5>0;1;0)", "жақшаға алу"),
    ],
)
def test_feedback_quotes_names_and_gives_the_value(here, lang, quoted, advice):
    (handout,) = class_of(1, lang=lang)
    entry = "=ROUND(1/1+EXP(-{sum_1}),3)*IF(0.5>0,1,0)"
    fill_in(handout, [*PERFECT[:2], entry, *PERFECT[3:]], Path("in/a.xlsx"))
    (path,) = excel_nn.grade("in", KEY).feedback.iterdir()
    _head, first, _second, third, *_rest = path.read_text("utf-8").split("\n\n")
    value = f": {numbers(handout)[2]:g}\n".replace(".", "." if lang == "en" else ",")
    assert [text for text in (quoted, advice, value) if text not in third] == []
    assert "\n" not in first


@pytest.mark.parametrize(
    ("entry", "shown"),
    [
        ("=sumproduct(C8:C9,{1.5,2;3,4})", "=СУММПРОИЗВ(C8:C9;{1,5;2:3;4})"),
        ("=IF(TRUE,\"IF(a,0.5)\",'My, 1.5'!A1)", "=ЕСЛИ(ИСТИНА;\"IF(a,0.5)\";'My, 1.5'!A1)"),
        ("=_xlfn.IFS(sum_1>.5,1.5E-3,my.name,#REF!)", "=ЕСЛИМН(sum_1>,5;1,5E-3;my.name;#ССЫЛКА!)"),
        ("-0.25", "-0,25"),
        ("IF(a,0.5)", "IF(a,0.5)"),
    ],
)
def test_an_entry_is_spelled_as_in_a_russian_excel(entry, shown):
    with speaking("ru"):
        assert as_shown(entry, entry[0] == "=") == shown
    assert as_shown(entry.upper(), entry[0] == "=") == entry.upper().replace("_XLFN.", "")


def test_spelling_changes_nothing_but_names_and_marks():
    luck, pieces = Random(0), ["SUM(", "EXP(", "A1", "2.5", ",", ")", "+", '"a,b.c"', " "]
    for _ in range(200):
        entry = "=" + "*".join(luck.choices(pieces, k=8))
        with speaking("kk"):
            shown = as_shown(entry, is_formula=True)
        assert re.sub("(?<=2),(?=5)", ".", shown).replace(";", ",").replace("СУММ", "SUM") == entry
