import json
import shutil

import openpyxl
import pytest
from support import ROOT, calculated, cli, quickly, tampered

import excel_nn
from excel_nn import InputError
from excel_nn.lessons.common.page import MISMATCH
from excel_nn.xlsx import Package


@pytest.mark.parametrize(
    ("case", "name", "old", "new"),
    [
        ("activation", "sigmoid_values", "1/(1+", "1/(2+"),
        ("layer", "sums", "SUMPRODUCT", "SUM"),
        ("perceptron-plane", "trained_bias", "INDEX", "1+INDEX"),
        ("perceptron-iterative", "weight_changes", "learning_rate*", "learning_rate*2*"),
        ("rbf-line", "class_sums", "SUMIF", "1+SUMIF"),
    ],
)
def test_a_wrong_formula_fails_even_with_consistent_stored_values(built, here, case, name, old, new):
    broken = calculated(tampered(Package.open(built(case).path), name, lambda text: text.replace(old, new)))
    (here / "book.xlsx").write_bytes(broken.zip())
    report = excel_nn.check("book.xlsx")
    area = broken.area(name)
    assert not report.passed
    assert str(area._replace(bottom=area.top, right=area.left)) in [
        problem.cell for found in report.problems.values() for problem in found
    ]
    assert quickly(here / "book.xlsx").values("self_check_code") == [MISMATCH]


def test_an_error_cell_outside_the_results_fails(built, here):
    broken = tampered(Package.open(built("perceptron-plane").path), "verdict", lambda text: "1/0")
    (here / "book.xlsx").write_bytes(broken.zip())
    assert "shows the error #DIV/0!" in str(excel_nn.check("book.xlsx").problems["formulas"][0])


def test_an_unusable_input_fails_and_is_named(built, here):
    (here / "book.xlsx").write_bytes(quickly(built("layer").path, inputs=[1, None]).snapshot().zip())
    (problem,) = excel_nn.check("book.xlsx").problems["formulas"]
    assert problem.message == "inputs must be a number from -1000 to 1000, but is empty"


def test_the_report_says_which_engine_ran(built):
    assert excel_nn.check(built("layer").path).problems == {"formulas": []}
    assert excel_nn.check(built("perceptron-iterative").path).problems == {"formualizer": []}


def test_a_newer_format_is_refused(built, here):
    book = openpyxl.load_workbook(built("layer").path)
    record = book["excel-nn"]["B1"]
    record.value = record.value.replace('"format":1', '"format":99')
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
    openpyxl.Workbook().save("foreign.xlsx")
    result = cli("check", ".", "--json")
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 2)
    outcomes = {report["path"]: report["passed"] for report in json.loads(result.stdout)["workbooks"]}
    assert outcomes == {"cut.xlsx": False, "foreign.xlsx": False, "good.xlsx": True, "wrong.xlsx": False}
    assert (here / "good.xlsx").read_bytes() == good.read_bytes()


@pytest.mark.parametrize(
    "path", sorted((ROOT / "tests" / "released").rglob("*.xlsx")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_workbooks_of_earlier_releases_still_pass(path):
    assert excel_nn.check(path, ["formualizer"]).passed
