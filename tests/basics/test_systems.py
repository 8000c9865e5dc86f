"""What differs between Windows, macOS and Linux in files, paths and the console."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import cli

import excel_nn
from excel_nn import InputError

TABLE = "x,kind\n1,a\n2,a\n3,a\n7,b\n8,b\n9,b\n"


@pytest.mark.parametrize(
    "path",
    [r"C:\Users\me\table.csv", r"data\iris.csv", r"data\table.csv", r"data\new.csv", r"\\nas\rows.csv", "data\\"],
)
@pytest.mark.parametrize("ending", ["", "\r\nsigma = 1\r\n"])
def test_a_windows_path_in_double_quotes_gets_a_hint(here, path, ending):
    Path("spec.toml").write_text(f'template = "rbf"\r\ndata = "{path}"{ending}', newline="")
    with pytest.raises(InputError, match=r"^spec\.toml: .*\s?Write a Windows path in single quotes"):
        excel_nn.build("spec.toml")


def test_the_hinted_spelling_works_and_other_slips_get_no_hint(here):
    Path("data").mkdir()
    Path("data", "table.csv").write_text(TABLE)
    text = f"template = 'rbf'\ndata = '{Path('data', 'table.csv')}'\n"
    Path("spec.toml").write_text(text)
    assert excel_nn.build("spec.toml").path.exists()
    Path("spec.toml").write_text(text + "# a \\ in a comment\nsigma = one\n")
    with pytest.raises(InputError, match=r"not valid TOML: .*line 4.*\)\.$"):
        excel_nn.build("spec.toml")


# Elsewhere the streams are given the code page that Windows would give them.
_AS_ON_WINDOWS = """
import sys, types, excel_nn.cli
for stream in (sys.stdout, sys.stderr):
    stream.reconfigure(encoding="cp1252")
excel_nn.cli.sys = types.SimpleNamespace(**vars(sys) | {"platform": "win32"})
excel_nn.cli.main()
"""


def test_redirected_output_keeps_russian_and_kazakh(here):
    start = ["-m", "excel_nn"] if sys.platform == "win32" else ["-c", _AS_ON_WINDOWS]
    plain = {name: value for name, value in os.environ.items() if name not in ("PYTHONUTF8", "PYTHONIOENCODING")}
    made, refused = (
        subprocess.run(
            [sys.executable, *start, "new", "layer", "-o", "слой-қабат.toml"], capture_output=True, env=plain
        )
        for _ in range(2)
    )
    assert "слой-қабат".encode() in made.stdout
    assert "слой-қабат".encode() in refused.stderr


_INTERRUPTED_WHILE_LOADING = """
import runpy, signal, sys
module = sys.argv.pop(1)
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, details: event == "import" and details[0] == module and signal.raise_signal(2))
runpy.run_module("excel_nn", run_name="__main__")
"""


@pytest.mark.parametrize("module", ["typer", "excel_nn.cli.commands", "numpy", "openpyxl"])
def test_ctrl_c_during_start_up_prints_no_traceback(here, module):
    command = [sys.executable, "-c", _INTERRUPTED_WHILE_LOADING, module, "build", "layer"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr.strip(), list(here.iterdir())) == (130, "", [])


if sys.platform == "linux":

    def test_a_name_that_the_locale_cannot_spell_gets_a_remedy_that_works(here):
        Path("кесте.csv").write_text(TABLE)
        Path("spec.toml").write_text("template = 'rbf'\ndata = 'кесте.csv'", "utf-8")
        ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}
        result = cli("build", "spec.toml", env=ascii_only)
        assert (result.returncode, "export PYTHONUTF8=1" in result.stderr) == (2, True)
        assert cli("build", "spec.toml", env=ascii_only | {"PYTHONUTF8": "1"}).returncode == 0


if sys.platform == "win32":
    import win32con
    import win32file

    def held_open(path, sharing):
        """With the right to delete, as Excel is reported to hold a file from OneDrive."""
        rights = win32con.GENERIC_READ | win32con.GENERIC_WRITE | win32con.DELETE
        return win32file.CreateFile(str(path), rights, sharing, None, win32con.OPEN_EXISTING, 0, None)

    def test_a_workbook_held_open_as_from_onedrive_is_read_but_not_replaced(here):
        path = excel_nn.build("layer", "қабат.xlsx").path
        expected = excel_nn.run(path, get=["outputs"])
        handle = held_open(path, win32con.FILE_SHARE_READ)
        with pytest.raises(PermissionError):
            path.read_bytes()
        assert excel_nn.run(path, get=["outputs"]) == expected
        with pytest.raises(InputError, match="Close it if it is open"):
            excel_nn.build("layer", path)
        handle.Close()
        assert list(here.iterdir()) == [here / path]

    def test_a_workbook_that_is_shared_with_nobody_is_explained(here):
        handle = held_open(excel_nn.build("layer").path, 0)
        with pytest.raises(InputError, match="open in Excel, close it there"):
            excel_nn.run("layer.xlsx")
        handle.Close()
