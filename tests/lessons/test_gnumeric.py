"""Gnumeric, which has no part in the product, calculates every shipped workbook from its formulas alone."""

import os
import shutil
import subprocess

import pytest
from support import ROOT, TEMPLATES, tampered

from excel_nn.locales import LANGUAGES
from excel_nn.xlsx import Package
from excel_nn.xlsx.closeness import same
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.isolation import isolated

SHIPPED = sorted((ROOT / "workbooks").glob("*/[!~]*.xlsx"))


@pytest.fixture
def disputed(tmp_path):
    """The formula cells whose stored value is not Gnumeric's, each with both."""
    if not (ssconvert := shutil.which("ssconvert")):
        pytest.skip("Gnumeric's ssconvert is not installed")

    def judge(package):
        bare, calculated = tmp_path / "bare.xlsx", tmp_path / "calculated.xlsx"
        bare.write_bytes(isolated(package, without_results=True).content)
        command = [ssconvert, "--recalc", "--export-type=Gnumeric_Excel:xlsx2", bare, calculated]
        subprocess.run(command, env=os.environ | {"LC_ALL": "C.UTF-8"}, capture_output=True, check=True)
        ours, theirs = Contents.of(package), Contents.of(Package.open(calculated)).values
        assert ours.formulas
        pairs = {cell: (ours.values.get(cell), theirs.get(cell)) for cell in ours.formulas}
        return {
            str(cell): pair
            for cell, pair in pairs.items()
            if not same(*pair, (ours.values.get(each) for area in ours.formulas[cell].reads for each in area.cells()))
        }

    return judge


def test_every_shipped_workbook_is_judged():
    assert len(SHIPPED) >= len(TEMPLATES) * len(LANGUAGES)


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_gnumeric_gets_every_stored_value(disputed, path):
    assert disputed(Package.open(path)) == {}


def test_a_planted_stale_value_is_caught(disputed):
    package = Package.open(ROOT / "workbooks" / "en" / "layer.xlsx")
    stale = tampered(package, "outputs", lambda value: repr(float(value) + 1e-7), tag="v")
    assert list(disputed(stale)) == [str(next(package.area("outputs").cells()))]
