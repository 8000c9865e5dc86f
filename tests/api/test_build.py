import json
import os
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from support import TEMPLATES, cli, quickly

import excel_nn
from excel_nn import InputError, VerificationError
from excel_nn.sheet.functions import EXP
from excel_nn.tensor import activations

TABLE = "id,size,kind\n1,1,a\n2,2,a\n3,NA,a\n4,8,b\n5,9,b\n"


@pytest.mark.parametrize(
    ("template", "keys", "message"),
    [
        ("rbf", {"sigma": 0}, "sigma: must be a number from 0.001"),
        ("rbf", {"sigma": float("nan")}, "sigma: must be a number"),
        ("rbf", {"sigm": 1}, "no key 'sigm'. Did you mean 'sigma'"),
        ("rbf", {"unknown_sample": [1, 2, 3]}, "unknown_sample: needs one entry for each feature: 2, not 3"),
        ("rbf", {"unknown_sample": [0, 0]}, "unknown_sample"),
        ("rbf", {"classes": [1, 2]}, "classes: needs one entry for each sample: 19, not 2"),
        ("rbf", {"classes": [1] * 19}, "classes: must hold from 2"),
        ("rbf", {"samples": [[1, 2], [3]]}, "samples: must be rows of numbers, all of one length"),
        ("rbf", {"samples": [[1, 2]] * 10_001}, "The limits are 10,000 rows"),
        ("rbf", {"scaling": "minmax"}, "scaling: must be 'none', 'standard' or 'unit'"),
        ("rbf", {"target": "kind"}, "target: this needs a table"),
        ("rbf", {"data": "missing.csv"}, "missing.csv: cannot read it"),
        ("layer", {"weights": [[1, 2]]}, "weights: needs one entry for each input: 2, not 1"),
        ("layer", {"weights": [[1, "x"], [3, 4]]}, "weights, item 1, item 2: must be a number"),
        ("layer", {"further_layers": [[[1]]]}, "further_layers: needs one entry for each node of layer 1"),
        ("layer", {"data": "table.csv"}, "takes no data file"),
        ("layer", {"lang": "de"}, "lang: there is no language 'de'"),
        ("perceptron", {"targets": [0, 0, 0, 2]}, "targets, item 4: must be 0 or 1"),
        ("perceptron", {"learning_rate": True}, "learning_rate: must be a number"),
        ("perceptron", {"epochs": 10_000}, "epochs: .* Use at most"),
        ("perceptron", {"samples": "none"}, "samples: must be a valid list"),
        ("perceptron", {"feature_names": ["a\x07", "b"]}, "feature_names, item 1: must not hold control"),
        ("perceptorn", {}, "Did you mean 'perceptron'"),
    ],
)
def test_a_bad_spec_names_its_key_and_leaves_no_file(here, template, keys, message):
    with pytest.raises(InputError, match=message):
        excel_nn.build(template, "out/book.xlsx", **keys)
    assert list(here.iterdir()) == []


def test_one_bad_spec_among_several_leaves_no_file(here):
    with pytest.raises(InputError, match="rbf: sigma"):
        excel_nn.build_all([], sigma=0)
    assert list(here.iterdir()) == []


def test_a_wrong_formula_is_never_written(here, monkeypatch):
    monkeypatch.setattr(activations, "EXP", lambda exponent: EXP(-exponent))
    with pytest.raises(VerificationError, match=r"outputs is 0\.2689.*NumPy gives 0\.7310"):
        excel_nn.build("layer")
    assert list(here.iterdir()) == []


@pytest.mark.parametrize("template", TEMPLATES)
def test_an_untouched_new_file_builds_the_template_byte_for_byte(built, here, template):
    assert excel_nn.build(excel_nn.new(template)).path.read_bytes() == built(template).path.read_bytes()


def test_the_api_takes_one_thing_where_it_takes_many(here):
    (result,) = excel_nn.build_all("layer", output="out", inputs=2, weights=[np.array([1, 0])])
    (report,) = excel_nn.check_all("out", engines="formualizer")
    assert (report.path, report.problems) == (result.path, {"formualizer": []})


def test_new_keeps_an_existing_file(here):
    Path("layer.toml").write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        excel_nn.new("layer")
    assert Path("layer.toml").read_text() == "mine"


def test_a_spec_from_a_windows_editor_finds_its_data_beside_it(here):
    spec = excel_nn.new("rbf", "урок/spec.toml")
    Path("урок/данные.csv").write_text(TABLE)
    text = spec.read_text("utf-8").replace('data = ""', 'data = "данные.csv"').replace('sigma = "auto"', "sigma = 0.5")
    spec.write_text(text, "utf-8-sig", newline="\r\n")
    result = excel_nn.build(spec)
    assert (result.findings["sigma"], result.data.rows) == (0.5, 4)
    assert excel_nn.build(spec, sigma=0.25).findings["sigma"] == 0.25


def test_samples_and_a_table_together_are_refused(here):
    Path("table.csv").write_text(TABLE)
    with pytest.raises(InputError, match=r"samples: the table in table\.csv supplies this"):
        excel_nn.build("rbf", data="table.csv", samples=[[1], [2]])


def test_our_own_untouched_workbook_is_replaced(here):
    excel_nn.build("layer")
    assert quickly(excel_nn.build("layer", inputs=[1, 2]).path).values("inputs") == [1, 2]


def edit(path):
    book = openpyxl.load_workbook(excel_nn.build("layer").path)
    book.active["A40"] = "My notes"
    book.save(path)


@pytest.mark.parametrize(
    "write", [edit, lambda path: openpyxl.Workbook().save(path), lambda path: path.write_text("x")]
)
def test_somebodys_work_is_replaced_only_by_force(here, write):
    write(path := here / "layer.xlsx")
    before = path.read_bytes()
    with pytest.raises(InputError, match="--force"):
        excel_nn.build("layer")
    assert path.read_bytes() == before
    assert excel_nn.check(excel_nn.build("layer", force=True).path).passed


def test_a_workbook_that_is_open_or_read_only_is_left_alone(here, monkeypatch):
    before = excel_nn.build("layer").path.read_bytes()
    (here / "~$layer.xlsx").touch()
    with pytest.raises(InputError, match="it is open in a spreadsheet"):
        excel_nn.build("layer", inputs=[0, 0])
    # Root may write to anything.
    monkeypatch.setattr("os.access", lambda path, mode: False)
    with pytest.raises(InputError, match="read-only"):
        excel_nn.build("layer", inputs=[0, 0], force=True)
    assert (here / "layer.xlsx").read_bytes() == before


@pytest.mark.parametrize("output", ["book.xls", "я" * 200 + ".xlsx"], ids=["format", "length"])
def test_an_impossible_output_is_one_line_and_leaves_nothing(here, output):
    result = cli("build", "layer", "-o", output)
    assert (result.returncode, len(result.stderr.splitlines()), list(here.iterdir())) == (2, 1, [])


def test_the_data_file_is_never_the_output(here):
    book = openpyxl.Workbook()
    for line in TABLE.splitlines():
        book.active.append(line.split(","))
    book.save("rbf.xlsx")
    with pytest.raises(InputError, match="the data file itself"):
        excel_nn.build("rbf", data="rbf.xlsx", force=True)


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_earlier_file_and_no_debris(here, monkeypatch, failure):
    path = excel_nn.build("layer").path
    before = path.read_bytes()

    def write_half(self, content):
        with self.open("wb") as file:
            file.write(content[:100])
        raise failure

    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises((InputError, KeyboardInterrupt)):
        excel_nn.build("layer", inputs=[1, 2])
    assert [(file.name, file.read_bytes()) for file in here.iterdir()] == [("layer.xlsx", before)]


def test_the_command_reports_what_it_took_and_left(here):
    Path("table.csv").write_text(TABLE)
    result = cli("build", "rbf", "--data", "table.csv", "-o", "own.xlsx")
    assert result.returncode == 0
    for line in ["Left out 1 row with missing values: line 4", "column 'id': an identifier", "accuracy: 100.0%"]:
        assert line in result.stdout
    (report,) = json.loads(cli("build", "rbf", "--data", "table.csv", "--json").stdout)["workbooks"]
    assert (report["path"], report["data"]["rows_left_out"]) == ("rbf.xlsx", [4])


@pytest.mark.parametrize(
    "arguments",
    [
        ["build", "rbf", "--set", "sigma=0"],
        ["build", "rbf", "--set", "sigma"],
        ["build", "-o", "one.xlsx"],
        ["build", "missing.toml"],
        ["build", "layer", "layer"],
        ["new", "nothing"],
        ["run", "missing.xlsx"],
        ["check", "."],
    ],
)
def test_bad_input_is_one_line_and_status_2(here, arguments):
    result = cli(*arguments)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert list(here.iterdir()) == []


def test_a_console_that_cannot_show_cyrillic_does_not_stop_a_build(here):
    result = cli("build", "layer", "-o", "слой.xlsx", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (result.returncode, result.stderr) == (0, "")


def test_list_names_every_template_without_loading_heavy_libraries():
    result = cli("list", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert [line.split()[0] for line in result.stdout.splitlines()] == TEMPLATES
    imported = {line.split()[-1] for line in result.stderr.splitlines()}
    assert "tomllib" in imported
    assert not imported & {"numpy", "openpyxl", "formulas"}
