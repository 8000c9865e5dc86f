"""Checking the product's own workbooks."""

import json
import os
import re
import shutil
from itertools import islice
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from faults import can_change_a_value
from lxml import etree
from mutants import mutants, refreshed, rewritten
from support import CASES, ROOT, SMALLER, TEMPLATES, change_inputs, cli, opened, quickly, rearranged, tampered

import excel_nn
from excel_nn import InputError
from excel_nn.lessons.layer.spec import Layer
from excel_nn.teaching.page import MISMATCH
from excel_nn.xlsx import Package
from excel_nn.xlsx.contents import Contents


def saved(package, name="book.xlsx"):
    Path(name).write_bytes(package.zip())
    return name


def only_problem(book, *engines):
    ((problem,),) = excel_nn.check(book, engines, time_limit=0).problems.values()
    return problem


def first_cell(package, name):
    return next(package.area(name).cells())


def with_formula(package, cell, change):
    return saved(refreshed(rewritten(package, cell, change(Contents.of(package).formulas[cell].text))))


@pytest.mark.parametrize(
    ("case", "name", "old", "new"),
    [
        ("activation", "sigmoid_values", "1/(1+", "1/(2+"),
        ("layer", "sums", "SUMPRODUCT", "SUM"),
        ("perceptron-plane", "trained_bias", "'Epochs'!", "1+'Epochs'!"),
        ("perceptron-iterative", "weight_changes", "*", "*2*"),
        ("rbf-line", "class_sums", "SUMIF", "1+SUMIF"),
    ],
)
def test_a_wrong_formula_is_named_alone_even_with_consistent_stored_values(built, here, case, name, old, new):
    package = Package.open(built(case).path)
    cell = first_cell(package, name)
    problem = only_problem(with_formula(package, cell, lambda text: text.replace(old, new)))
    assert (problem.cell, problem.kind) == (str(cell), "formula")
    assert problem.formula == problem.original.replace(old, new)
    assert quickly(here / "book.xlsx").values("self_check_code") == [MISMATCH]


@pytest.mark.parametrize("name", ["formulas", "formualizer", "libreoffice"])
def test_the_expected_and_actual_values_are_given_by_any_engine(built, here, name, needs_libreoffice):
    package = Package.open(built("layer").path)
    book = with_formula(package, first_cell(package, "sums"), lambda text: text.replace("SUMPRODUCT", "SUM"))
    problem, given = only_problem(book, name), quickly(here / book)
    x, w = given.values("inputs"), given.values("weights")[::2]
    assert (problem.expected, problem.actual) == pytest.approx((np.dot(x, w), sum(x) + sum(w)))


@pytest.mark.parametrize("case", ["layer", "perceptron-iterative", "rbf-line", "network-many", "backprop-wide"])
def test_seeded_faults_outside_the_self_check_are_named(built, here, case):
    package = Package.open(built(case).path)
    seeded = (each for each in mutants(package, seed=1) if each.cell.sheet != "Check")
    for mutant in islice(seeded, 3):
        (problems,) = excel_nn.check(saved(refreshed(rewritten(package, *mutant[1:])))).problems.values()
        named = [each.cell for each in problems]
        assert named == [str(mutant.cell)] or not (named or can_change_a_value(package, mutant)), mutant


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("step_output", lambda text: text.replace(">=", ">")),
        ("relu_output", lambda text: f"MIN({text},100)"),
        ("inputs_ok", lambda text: "1"),
        ("sigmoid_output", lambda text: "sigmoid_output+0"),
        ("sigmoid_output", lambda text: None),
    ],
    ids=["only at a tie", "only at an extreme", "only on bad input", "circular", "typed over"],
)
def test_faults_that_the_present_inputs_hide(built, here, name, change):
    package = Package.open(built("activation").path)
    cell = package.area(name)
    assert only_problem(with_formula(package, cell, change)).cell == str(cell)


def test_a_fault_that_shows_only_at_one_value_of_an_input(built, here):
    package = Package.open(built("activation").path)
    cell = list(package.area("step_values").cells())[83]
    assert only_problem(with_formula(package, cell, lambda text: text.replace(">=", ">"))).cell == str(cell)


def test_of_two_faults_the_one_upstream_comes_first(built, here):
    package = Package.open(built("perceptron-plane").path)
    early, late = first_cell(package, "trained_weights"), first_cell(package, "predictions")
    book = saved(rewritten(rewritten(package, late, None), early, "1/0"))
    problems = excel_nn.check(book).problems["formulas"]
    assert [problem.cell for problem in problems] == [str(early), str(late)]
    assert "#DIV/0!" in problems[0].message


def test_a_changed_fixed_number_is_named(built, here):
    book = openpyxl.load_workbook(built("activation").path)
    book["Values"]["B10"] = 7
    book.save("book.xlsx")
    problem = only_problem("book.xlsx")
    assert (problem.cell, problem.kind, problem.expected, problem.actual) == ("Values!B10", "constant", -5.6, 7)


def test_a_lesson_that_is_right_only_as_shipped_fails_on_changed_inputs(built, monkeypatch):
    path, expect = built("layer").path, Layer.expect
    monkeypatch.setattr(Layer, "expect", lambda self, inputs: expect(self, inputs | {"inputs": self.inputs}))
    assert "on changed inputs, sums is" in excel_nn.check(path, time_limit=0).problems["formulas"][0].message


@pytest.mark.parametrize(
    "formula",
    [
        "{x1}*{w1}+{x2}*{w2}",
        "SUMPRODUCT(--(inputs<>0),inputs,{w1}:{w2})*1E0",
        "SUMX2PY2(inputs,{w1}:{w2})/2-SUMXMY2({w1}:{w2},inputs)/2",
    ],
)
def test_an_equivalent_formula_passes(built, here, formula, needs_libreoffice):
    package = Package.open(built("layer").path)
    cell = first_cell(package, "sums")
    (x1, x2), (w1, _, w2, _) = (
        [each.address() for each in package.area(name).cells()] for name in ("inputs", "weights")
    )
    checked = excel_nn.check(
        saved(rewritten(package, cell, formula.format(x1=x1, x2=x2, w1=w1, w2=w2) + "+INDEX(biases,1)"))
    )
    assert checked.passed, checked.problems
    assert any(str(cell) in note for note in checked.notes)
    assert checked.warnings == []


def test_a_reworded_message_passes_but_swapped_ones_do_not(built, here):
    package = Package.open(built("rbf-line").path)
    cell = package.area("self_check")
    assert excel_nn.check(with_formula(package, cell, lambda text: text.replace("Self-check", "Test"))).passed

    def swapped(text):
        pieces = text.split('"')
        pieces[1], pieces[5] = pieces[5], pieces[1]
        return '"'.join(pieces)

    assert only_problem(with_formula(package, cell, swapped)).cell == str(cell)


@pytest.mark.parametrize("template", TEMPLATES)
def test_no_false_alarm_after_changed_inputs_and_a_save_by_libreoffice(built, here, template, russian_libreoffice):
    change_inputs(opened(russian_libreoffice, built(SMALLER.get(template, template), "kk").path), 9)
    russian_libreoffice.calculate()
    checked = excel_nn.check(saved(russian_libreoffice.saved()), strict=True)
    assert checked.passed, checked.problems
    assert not any("rewritten" in note for note in checked.notes)


@pytest.mark.parametrize("case", [case for case in CASES if case not in TEMPLATES])
def test_no_false_alarm_and_no_warning_on_other_layouts(built, case):
    checked = excel_nn.check(built(case, "kk").path, ["formualizer"], strict=True)
    assert (checked.problems, checked.notes) == ({"formualizer": []}, [])


def test_a_teachers_notes_and_own_formulas_pass(built, here):
    book = openpyxl.load_workbook(built("layer").path)
    book.create_sheet("Mine", 0).append(
        ["=TODAY()", "=SUM(OFFSET(B2,0,0,1,2))+SUM(outputs)", "=1/(INDEX(inputs,1)-0.25)", "=100/A1"]
    )
    sheet, cell = next(book.defined_names["inputs"].destinations)
    book[sheet][cell][0][0].value = "=1/3"
    book.save("book.xlsx")
    checked = excel_nn.check("book.xlsx")
    assert checked.passed, checked.problems
    assert checked.counts["formulas"] == excel_nn.Counts(right=built("layer").formulas + 3, volatile=2)
    book["Mine"]["C1"] = "=1/0"
    book.save("book.xlsx")
    assert str(only_problem("book.xlsx")) == "Mine!C1: shows the error #DIV/0!"


@pytest.mark.parametrize("case", ["rbf-line", "layer", "backprop-wide"])
def test_inserted_rows_and_columns_and_renamed_sheets_pass_and_hide_no_fault(built, here, case, libreoffice):
    moved = rearranged(libreoffice, Package.open(built(case).path))
    assert excel_nn.check(saved(moved)).passed
    cell = first_cell(moved, "class_sums" if case == "rbf-line" else "outputs")
    assert only_problem(saved(rewritten(moved, cell, "2+2"))).cell == str(cell)


def test_a_name_pointed_at_another_input_fails(built, here):
    book = openpyxl.load_workbook(built("activation").path)
    rightful = Package.open(built("activation").path).area("threshold")
    book.defined_names["threshold"].attr_text = book.defined_names["steepness"].attr_text
    book.save("book.xlsx")
    assert (only_problem("book.xlsx").cell, only_problem("book.xlsx").kind) == (str(rightful), "name")


def test_a_formula_that_was_cut_and_pasted_passes(built, here):
    book = openpyxl.load_workbook(built("layer").path)
    caption = next(cell for cell in book["Layer"]["B"] if "Workings" in str(cell.value))
    book["Layer"]["Z99"], caption.value = caption.value, None
    book.save("book.xlsx")
    assert excel_nn.check("book.xlsx").passed


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        (lambda text: re.sub(r"MIN\((.*),700\)", r"\1", text), "overflows"),
        (lambda text: re.fullmatch(r'IF\(inputs_ok,(.*),""\)', text)[1], "no longer stays blank"),
    ],
    ids=["without its clamp", "without its guard"],
)
def test_a_guarded_formula_as_in_a_textbook_passes_with_a_warning(here, change, warning):
    package = Package.open(ROOT / "tests" / "released" / "0.4.0" / "activation.xlsx")
    cell = package.area("sigmoid_output")
    checked = excel_nn.check(with_formula(package, cell, change))
    assert (checked.passed, [warning in each.message for each in checked.warnings]) == (True, [True])


def test_true_does_not_pass_for_1(built, here):
    package = Package.open(built("activation").path)
    assert only_problem(saved(rewritten(package, package.area("step_output"), "signal>=threshold"))).actual is True


def test_a_changed_number_that_no_input_exposes_is_a_warning(built, here):
    package = Package.open(built("layer").path)
    cell = first_cell(package, "outputs")
    checked = excel_nn.check(with_formula(package, cell, lambda text: text.replace("1+", "1.00000000000001+")))
    assert checked.passed
    assert [(each.cell, "a number in it" in each.message) for each in checked.warnings] == [(str(cell), True)]


def test_a_large_workbook_gets_every_trial_for_a_formula_that_needs_little_of_it(built, here, monkeypatch):
    monkeypatch.setattr("excel_nn.checking.own._EVALUATIONS", 9000)
    package = Package.open(built("activation").path)
    cell = package.area("step_output")
    assert (
        "on 150 sets" in excel_nn.check(saved(rewritten(package, cell, "1-(signal<threshold)")), time_limit=0).notes[0]
    )
    assert only_problem(saved(rewritten(package, cell, "1-(signal<=threshold)"))).cell == str(cell)


def test_a_fault_in_a_practice_verdict_is_named(built, here):
    package = Package.open(built("layer").path)
    cell = first_cell(package, "practice_verdicts")
    assert only_problem(with_formula(package, cell, lambda text: text.replace("CHOOSE(", "CHOOSE(1+"))).cell == str(
        cell
    )


def test_a_stale_value_is_named(built, here):
    package = tampered(Package.open(built("layer").path), "sums", lambda value: "999", tag="v")
    problem = only_problem(saved(package))
    assert (problem.cell, problem.kind) == (str(first_cell(package, "sums")), "stale")
    assert (problem.expected, problem.actual) == (quickly(built("layer").path).values("sums")[0], 999)


def test_a_chaotic_training_passes_with_a_note(built, here, libreoffice):
    opened(libreoffice, built("playground").path, learning_rate=2).values("losses")
    checked = excel_nn.check(saved(libreoffice.saved()), ["formualizer"])
    assert checked.passed, checked.problems
    assert any("chaotic" in note for note in checked.notes)


def test_deleting_the_record_does_not_make_it_somebody_elses(built, here):
    book = openpyxl.load_workbook(built("layer").path)
    book.defined_names.clear()
    book.save("book.xlsx")
    with pytest.raises(InputError, match="has been deleted"):
        excel_nn.check("book.xlsx")


def test_an_unusable_input_fails_and_is_named(built, here):
    (here / "book.xlsx").write_bytes(quickly(built("layer").path, inputs=[1, None]).snapshot().zip())
    (problem,) = excel_nn.check("book.xlsx").problems["formulas"]
    assert problem.message == "inputs must be a number from -1000 to 1000, but is empty"


def test_the_report_says_which_engine_ran(built):
    assert excel_nn.check(built("layer").path).problems == {"formulas": []}
    assert excel_nn.check(built("perceptron-iterative").path, ["formulas"]).problems == {"formualizer": []}


def test_a_newer_format_is_refused(built, here):
    book = openpyxl.load_workbook(built("layer").path)
    record = book["excel-nn"]["B1"]
    record.value = record.value.replace('"format":', '"format":9')
    book.save("book.xlsx")
    with pytest.raises(InputError, match="Upgrade excel-nn"):
        excel_nn.check("book.xlsx")


def test_exit_statuses_and_one_unreadable_file_among_others(built, here):
    good = built("layer").path
    shutil.copy(good, "good.xlsx")
    (here / "~$good.xlsx").write_text("a lock file")
    assert cli("check", ".").returncode == 0
    wrong = tampered(Package.open(good), "outputs", lambda text: text.replace("1+", "1-"))
    (here / "wrong.xlsx").write_bytes(wrong.zip())
    assert cli("check", ".").returncode == 1
    (here / "cut.xlsx").write_bytes(good.read_bytes()[:500])
    (here / "empty.xlsx").touch()
    (here / "locked.xlsx").write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600))
    (here / "none").mkdir()
    result = cli("check", ".", "none", "missing.xlsx", "--json", "--junit", "report.xml")
    causes = ["cut short", "empty", "encrypted", "no .xlsx workbook", "cannot read"]
    assert result.returncode == 2
    assert all(cause in line for cause, line in zip(causes, result.stderr.splitlines(), strict=True))
    outcomes = [report["outcome"] for report in json.loads(result.stdout)["workbooks"]]
    assert outcomes == ["error", "error", "pass", "error", "fail", "error", "error"]
    suite = etree.parse("report.xml").find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "errors")] == ["7", "1", "5"]
    assert "as built: =1/(1+" in suite.findtext("testcase[@classname='wrong.xlsx']/failure")
    (here / "key.json").write_text("{}")
    reports = excel_nn.check_all("good.xlsx")
    excel_nn.write_junit(reports, "report.xml")
    for taken in ("good.xlsx", "key.json"):
        with pytest.raises(InputError, match="another file's place"):
            excel_nn.write_junit(reports, taken)
    assert (here / "good.xlsx").read_bytes() == good.read_bytes()


@pytest.mark.parametrize(
    "path", sorted((ROOT / "tests" / "released").rglob("*.xlsx")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_workbooks_of_earlier_releases_still_pass(path):
    checked = excel_nn.check(path, strict=True)
    assert checked.passed, checked.problems
    assert not any("rewritten" in note for note in checked.notes)


def test_check_is_quiet_where_the_installer_compiled_nothing(built, tmp_path):
    result = cli("check", built("layer").path, env=os.environ | {"PYTHONPYCACHEPREFIX": str(tmp_path)})
    assert (result.returncode, result.stderr) == (0, "")
