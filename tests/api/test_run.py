import json
import shutil

import pytest
from support import cli, foreign, opened

import excel_nn
from excel_nn import InputError
from excel_nn.cli.values import assignments
from excel_nn.xlsx import Package
from excel_nn.xlsx.seal import is_sealed


def test_results_come_as_scalars_lists_and_rows(built):
    before = built("layer").path.read_bytes()
    arguments = ["--set", "inputs=1,0", "--set", "weights=[[0,2],[3,4]]", "--get", "sums", "--get", "weights"]
    result = cli("run", built("layer").path, *arguments, "--get", "inputs_ok", "--json")
    assert json.loads(result.stdout) == {"sums": [0, 2], "weights": [[0, 2], [3, 4]], "inputs_ok": 1}
    assert built("layer").path.read_bytes() == before


def test_without_get_it_shows_the_small_names(built):
    results = excel_nn.run(built("perceptron").path, {"use_bias": True, "targets": [1, 1, 1, 0]})
    assert results["predictions"] == [1, 1, 1, 0]
    assert not {"step_weights", "excel_nn_record"} & set(results)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.5", 0.5),
        (".5", 0.5),
        ("1e-3", 0.001),
        ("TRUE", True),
        ("4.5, 3", [4.5, 3]),
        ("[[1,2],[3,4]]", [[1, 2], [3, 4]]),
        ("a, b", ["a", "b"]),
        ("unit", "unit"),
        ("=1+1", "=1+1"),
        ("", ""),
        ("50%", 0.5),
        ("$5", 5),
        ("-$1,200.50", -1200.5),
        ("10%, $2", [0.1, 2]),
        ("[10%, 20%]", [0.1, 0.2]),
        ("020", "020"),
        ('"50%"', "50%"),
    ],
)
def test_values_on_the_command_line(text, value):
    assert assignments([f"name={text}"]) == [("name", value)]


@pytest.mark.parametrize(
    ("inputs", "get", "message"),
    [
        ({"sigma": 0}, [], r"\(sigma\): type a number from 0.001"),
        ({"sigma": float("nan")}, [], "sigma"),
        ({"unknown_sample": [1, "x"]}, [], r"\(unknown_sample\): it must have 2 cells"),
        ({"unknown_sample": [1, 2, 3]}, [], "unknown_sample takes 2"),
        ({"class_sums": [1, 2, 3]}, [], "class_sums is computed by a formula"),
        ({}, ["predicted"], "Did you mean 'predicted_class'"),
    ],
)
def test_bad_requests_are_refused_and_nothing_is_written(built, here, inputs, get, message):
    with pytest.raises(InputError, match=message):
        excel_nn.run(built("rbf").path, inputs, get, output="copy.xlsx")
    assert list(here.iterdir()) == []


def test_a_saved_copy_has_fresh_stored_values_and_charts(built, here):
    excel_nn.run(built("activation").path, {"signal": -2.5}, output="copy.xlsx")
    source, copy = Package.open(built("activation").path), Package.open(here / "copy.xlsx")
    assert copy.stored(copy.area("step_output")) == [[0]]
    assert b">-2.5<" in copy.parts["xl/charts/chart1.xml"]
    assert copy.parts.keys() == source.parts.keys()
    assert is_sealed(copy)
    assert excel_nn.check("copy.xlsx").passed


def test_a_copy_of_a_file_saved_by_libreoffice_keeps_every_other_part(built, here, libreoffice):
    opened(libreoffice, built("layer").path)
    source = libreoffice.saved()
    (here / "edited.xlsx").write_bytes(source.zip())
    excel_nn.run("edited.xlsx", {"inputs": [0, 0]}, output="copy.xlsx")
    copy = Package.open(here / "copy.xlsx")
    assert copy.stored(copy.area("outputs")) == [[0.5, 0.5]]
    changed = {part.split("/")[1] for part in source.parts if source.parts[part] != copy.parts[part]}
    assert changed == {"worksheets", "charts"}
    assert not is_sealed(copy)


def test_it_overwrites_its_own_input_only_by_force(built, here):
    shutil.copy(built("layer").path, "book.xlsx")
    with pytest.raises(InputError, match="the workbook being run"):
        excel_nn.run("book.xlsx", {"inputs": [0, 0]}, output="book.xlsx")
    excel_nn.run("book.xlsx", {"inputs": [0, 0]}, output="book.xlsx", force=True)
    assert excel_nn.run("book.xlsx", get="inputs") == {"inputs": [0, 0]}


@pytest.mark.parametrize("name", ["formualizer", "libreoffice"])
def test_a_circular_workbook_goes_on_from_its_saved_weights(built, here, request, name):
    if name == "libreoffice":
        request.getfixturevalue("needs_libreoffice")
    step = [("clock", 1), ("clock", 0)]
    excel_nn.run(built("perceptron-iterative").path, step * 2, output="two.xlsx", engine=name)
    results = excel_nn.run("two.xlsx", step, ["current_weights", "steps_taken"], engine=name)
    assert results == {"current_weights": pytest.approx([0.3, 0.3]), "steps_taken": 3}


def test_a_copy_never_gets_an_engines_ignorance_as_a_stored_value(here):
    (here / "book.xlsx").write_bytes(foreign({"A1": 1, "A2": ("=NOSUCH(A1)", 5)}).zip())
    with pytest.raises(InputError, match="cannot evaluate Sheet!A2"):
        excel_nn.run("book.xlsx", {"Sheet!A1": 2}, output="copy.xlsx")
    assert not (here / "copy.xlsx").exists()
