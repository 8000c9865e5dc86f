"""A classmate's file under one's own name."""

import json
from pathlib import Path

import pytest
from classes import KEY, PERFECT, class_of, kinds
from hypothesis import given
from hypothesis import strategies as st
from students import fill_in

import excel_nn
from excel_nn.classroom.key import Student
from excel_nn.classroom.senders import Names

CLASS = {
    "a": ("Aa Bb", ""),
    "long": ("Aa Bb Cc", ""),
    "d": ("Dd O'Éé", "dd@example.org"),
    "twin": ("Ff Gg", "s10001"),
    "other twin": ("Ff Gg", "s10002"),
    "ru": ("Ёё Жж Зз", ""),
    "1": ("Student 1", ""),
    "2": ("Student 2", ""),
    "12": ("Student 12", ""),
}
NAMES = Names(
    [Student(name=name, identifier=it, lang="en", file="-", code=code, givens={}) for code, (name, it) in CLASS.items()]
)


@pytest.mark.parametrize(
    ("text", "owner", "others"),
    [
        ("Aa Bb", "d", ["a"]),
        ("BB_aa-week3", "d", ["a"]),
        ("bbaa_4411_907_homework", "d", ["a"]),
        ("Aa Bb_501_assignsubmission_file_Dd O'Éé", "d", ["a"]),
        ("Dd O'Éé - Aa Bb", "d", ["a"]),
        ("DdOEe", "a", ["d"]),
        ("OEe hw1", "a", ["d"]),
        ("dd@example.org", "a", ["d"]),
        ("жж ее", "a", ["ru"]),
        ("Aa Bb", "long", ["a"]),
        ("Aa Bb Cc", "a", ["long"]),
        ("Ff Gg", "a", ["twin", "other twin"]),
        ("Gg Ff s10002", "twin", ["other twin"]),
        ("Student 12", "1", ["12"]),
        ("Aa Bb Cc", "long", []),
        ("Aa Bb", "a", []),
        ("Bb", "long", []),
        ("Ff Gg (2)", "twin", []),
        ("Student 1 (2)", "1", []),
        ("Student 1 week 2", "1", []),
        *((text, "a", []) for text in ("homework", "student", "2", "Book1", "for Mr Gg", "дз 12")),
    ],
)
def test_names_as_people_and_systems_spell_them(text, owner, others):
    assert NAMES.others_in(text, owner) == others


@given(
    st.sampled_from(list(CLASS)),
    st.sampled_from(list(CLASS)),
    st.sampled_from([" ", "_", "-", ".", ", ", ""]),
    st.sampled_from([str, str.upper, str.lower]),
    st.sampled_from(["{}", "{}_501_assignsubmission_file", "layer - {}", "{} (final)"]),
    st.randoms(),
)
def test_a_full_name_always_means_its_student(sender, owner, joint, case, pattern, luck):
    words = CLASS[sender][0].split()
    text = pattern.format(case(joint.join(luck.sample(words, len(words)))))
    others = NAMES.others_in(text, owner)
    assert others == [] if CLASS[sender][0] == CLASS[owner][0] else sender in others


def handed_in(handout, path, **named):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return fill_in(handout, PERFECT, Path(path), **named)


def rows(graded):
    return [(each.student[-1], each.points, each.to_review, kinds(each)) for each in graded.hand_ins]


@pytest.mark.parametrize(
    ("path", "named"),
    [
        ("in/01_student.xlsx", {}),
        ("in/Student 01_501_assignsubmission_file/Student 00.xlsx", {}),
        ("in/Student 01/week/homework.xlsx", {}),
        ("in/homework.xlsx", {"student_name": "Student 01"}),
    ],
)
def test_both_are_flagged_and_the_marks_wait(here, path, named):
    first, _, third = class_of(3)
    handed_in(first, path, **named)
    handed_in(third, "in/Student 02/homework.xlsx")
    graded = excel_nn.grade("in", KEY)
    assert rows(graded) == [
        ("0", 0, 6, ["sent_by", *["other_name"] * len(named), "waiting"]),
        ("1", 0, 6, ["sent_file_of", "waiting"]),
        ("2", 6, 0, []),
    ]
    assert graded.missing == []
    letter = (graded.feedback / "Student 01.txt").read_text("utf-8")
    assert "Student 00" not in letter and "=" not in letter


def test_a_late_copy_leaves_the_owners_marks_and_renaming_it_clears_the_doubt(here):
    first, _ = class_of(2)
    handed_in(first, "in/Student 00.xlsx")
    excel_nn.grade("in", KEY)
    copy = handed_in(first, "late/Student 01.xlsx")
    assert rows(excel_nn.grade("late", KEY)) == [
        ("0", 6, 0, ["same_variant", "sent_by"]),
        ("0", 0, 6, ["sent_by", "same_variant", "waiting"]),
        ("1", 0, 6, ["sent_file_of", "waiting"]),
    ]
    copy.replace("in/Student 00.xlsx")
    graded = excel_nn.grade("in", KEY)
    assert (rows(graded), graded.missing) == ([("0", 6, 0, [])], ["Student 01"])
    assert [path.name for path in graded.feedback.iterdir()] == ["Student 00.txt"]


def test_ones_own_code_typed_into_a_classmates_file(here):
    first, _ = class_of(2)
    code = json.loads(Path(KEY).read_bytes())["students"][1]["code"]
    handed_in(first, "in/a.xlsx")
    handed_in(first, "in/b.xlsx", student_name="Student 01", variant_code=code)
    assert rows(excel_nn.grade("in", KEY)) == [
        ("0", 6, 0, ["lent_to"]),
        ("1", 0, 6, ["givens_of", "altered_givens", "waiting"]),
    ]


def test_a_class_folder_that_bears_one_students_name_accuses_nobody(here):
    for index, handout in enumerate(class_of(2)):
        handed_in(handout, f"Student 01/in/homework {index}.xlsx")
    for index, place in enumerate([here / "Student 01", "Student 01/in", here / "Student 01/in/homework 0.xlsx"]):
        assert not any(each.flags for each in excel_nn.grade(place, KEY, f"{index}.xlsx").hand_ins)
