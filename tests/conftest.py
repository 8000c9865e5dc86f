import gc
import os
import pickle
from contextlib import suppress
from random import Random
from types import SimpleNamespace

import pytest
import xlwings
from hypothesis import settings
from support import CASES, ENGINE_NAMES
from xlwings_over_libreoffice import Excel

import excel_nn
from excel_nn.basics.files import read_bytes, write_whole
from excel_nn.engines import start
from excel_nn.engines.excel import calls as excel_calls
from excel_nn.engines.excel.application import spare_other_excels_at_exit
from excel_nn.engines.libreoffice.engine import LibreOfficeEngine
from excel_nn.engines.libreoffice.link import installation

pytest_plugins = ["pytester"]
spare_other_excels_at_exit()

# The tests keep large drawings alive, and each full collection would search them all.
gc.set_threshold(100_000, 20, 100)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_sessionfinish():
    """The last collections would take so long that xdist interrupts its workers."""
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every tool, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("EXCEL_NN_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skips are not allowed here: {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def needs_libreoffice():
    if not installation():
        pytest.skip("LibreOffice with its Python bridge is not installed")


@pytest.fixture(scope="session")
def libreoffice(needs_libreoffice):
    with start("libreoffice") as started:
        yield started


@pytest.fixture(scope="session")
def russian_libreoffice(needs_libreoffice):
    started = LibreOfficeEngine(locale="ru-RU")
    yield started
    started.close()


@pytest.fixture
def mock_excel(libreoffice, monkeypatch):
    """Real xlwings, with LibreOffice in the place of Excel for Windows."""
    excel = Excel(libreoffice)
    monkeypatch.setattr(xlwings.engines, "active", xlwings.main.Engine(excel))
    monkeypatch.setattr(excel_calls, "sys", SimpleNamespace(platform="win32"))
    yield excel
    excel.close()


@pytest.fixture(params=ENGINE_NAMES)
def engine(request):
    if request.param == "libreoffice":
        yield request.getfixturevalue("libreoffice")
    elif request.param == "mock_excel":
        request.getfixturevalue("mock_excel")
        with start("excel") as started:
            yield started
    else:
        with start(request.param) as started:
            yield started


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Build each case once for all workers. Tests must not change these files."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base

    def build(case, lang="en"):
        template, keys = CASES[case]
        known = shared / f"{case}-{lang}.pickle"
        if not known.exists():
            made = excel_nn.build(template, tmp_path_factory.mktemp("built"), lang=lang, **keys)
            # Windows refuses while another worker reads the one that it has just written.
            with suppress(excel_nn.InputError):
                write_whole(known, pickle.dumps(made))
        return pickle.loads(read_bytes(known))

    return build


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def seeded_class(monkeypatch):
    monkeypatch.setattr("secrets.SystemRandom", lambda: Random(3))
