"""`live` through the xlwings API over LibreOffice, through LibreOffice itself, and with -m excel through Excel."""

import json
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from datetime import datetime
from decimal import Decimal
from unittest.mock import Mock, PropertyMock

import numpy as np
import pytest
import xlwings
from scipy.special import expit
from support import cli, problems, quickly, tampered
from xlwings_over_libreoffice import ComError

import excel_nn
from excel_nn import InputError, VerificationError
from excel_nn.api import live_fitting
from excel_nn.engines.excel import application as excel_application
from excel_nn.engines.excel import calls as excel_calls
from excel_nn.engines.libreoffice.link import Link, end
from excel_nn.xlsx import Area, CellError, Package

X = np.arange(12.0)
Y = np.round(2 + 6 * expit(0.9 * (X - 5)) + 0.1 * np.sin(5 * X), 2)
POOR = [3.0, 0.2, -1.0]
BUSY = ComError(-2147352567, "Exception occurred.", (0, None, None, None, 0, -2146777998), None)


def rmse_of(coefficients, baseline, y=Y):
    c1, c2, c3 = np.ravel(coefficients)
    return np.sqrt(np.mean((y - c1 * expit(c2 * (X + c3)) - baseline) ** 2))


@pytest.fixture(scope="module")
def untrained(tmp_path_factory):
    keys = {"data_x": X, "data_y": Y, "coefficients": POOR, "baseline": 2, "spare_rows": 2}
    return excel_nn.build("sigmoid-fit", tmp_path_factory.mktemp("live"), **keys).path


@pytest.fixture
def path(untrained, tmp_path, monkeypatch):
    monkeypatch.setattr(live_fitting, "FRAME_SECONDS", 0)
    monkeypatch.setattr(excel_calls, "_PAUSE_SECONDS", 0)
    return shutil.copy(untrained, tmp_path / "урок 1.xlsx")


@pytest.fixture
def users_book(mock_excel, path):
    return xlwings.App(visible=True, add_book=False).books.open(path)


def cells(book, name):
    return book.names[name].refers_to_range


def rmse_in(book, y=Y):
    return rmse_of(cells(book, "coefficients").value, cells(book, "baseline").value, y)


def train(path, **options):
    return excel_nn.live(path, **{"app": "excel", "steps": 1500} | options)


def test_it_trains_the_open_book_in_blocks_and_neither_saves_nor_closes_it(mock_excel, users_book, path):
    before, seen = path.read_bytes(), []
    trained = train(path, progress=lambda done, steps, rmse: seen.append((done, rmse_in(users_book))))
    assert trained.rmse_before == pytest.approx(rmse_of(POOR, 2))
    assert trained.rmse == pytest.approx(rmse_in(users_book)) == cells(users_book, "rmse").value == trained.sheet_rmse
    assert trained.rmse < 0.2
    assert seen[-1][0] == trained.steps == 1500
    shown = [rmse for _, rmse in seen]
    assert len(set(shown)) > 10
    assert shown == sorted(shown, reverse=True)
    assert (path.read_bytes(), trained.saved, len(users_book.app.books.impl.opened)) == (before, False, 1)


def test_it_reads_unsaved_data_with_gaps(users_book, path):
    falling = 10 - Y
    cells(users_book, "data_y").value = [[value] for value in [*falling, None, 99.0]]
    trained = train(path, method="best")
    assert rmse_in(users_book, falling) == pytest.approx(trained.rmse)
    assert trained.rmse < 0.1


def test_a_closed_book_is_opened_in_a_visible_excel_and_left_open(mock_excel, path):
    train(path, method="best")
    (app,) = mock_excel.running
    assert (app.visible, len(app.books.opened)) == (True, 1)


def test_it_goes_on_from_the_sheet_and_never_ends_worse(users_book, path):
    first = train(path, steps=100)
    assert train(path, steps=100).rmse_before == pytest.approx(first.rmse)
    train(path, method="best")
    optimum, seen = cells(users_book, "coefficients").value, []
    again = train(path, restart=True, steps=200, progress=lambda *_: seen.append(rmse_in(users_book)))
    assert seen[0] > 5 * again.rmse
    assert cells(users_book, "coefficients").value == optimum
    assert again.rmse == again.rmse_before


@pytest.mark.parametrize("write", [5, 6], ids=["before a block", "between its two writes"])
def test_ctrl_c_leaves_the_best_coefficients(mock_excel, users_book, path, write):
    def press():
        if mock_excel.writes == write:
            raise KeyboardInterrupt

    mock_excel.interfere = press
    trained = train(path)
    assert trained.interrupted
    assert rmse_in(users_book) == pytest.approx(trained.rmse)
    assert trained.rmse < trained.rmse_before
    assert users_book.app.screen_updating


@pytest.mark.parametrize("setting", [True, False])
def test_screen_updating_is_off_only_while_writing(mock_excel, users_book, path, setting):
    users_book.app.screen_updating, during = setting, set()
    mock_excel.interfere = lambda: during.add(users_book.app.screen_updating)
    train(path, steps=20)
    assert (during, users_book.app.screen_updating) == ({False}, setting)


def test_a_busy_excel_is_waited_for_but_not_for_ever(mock_excel, users_book, path, monkeypatch):
    def edit_a_cell():
        if mock_excel.writes in range(2, 30):
            raise BUSY

    mock_excel.interfere = edit_a_cell
    assert train(path, steps=50).rmse == pytest.approx(rmse_in(users_book))
    mock_excel.writes = 1
    monkeypatch.setattr(excel_calls, "PATIENCE_SECONDS", -1)
    with pytest.raises(InputError, match="Excel stays busy"):
        train(path, method="best")


def test_a_book_closed_midway_is_explained(users_book, path):
    app = users_book.app
    with pytest.raises(InputError, match=r"^[^\n]*was closed during training\.$"):
        train(path, progress=lambda *_: users_book.close())
    assert app.screen_updating


def test_data_changed_midway_are_not_blamed_on_a_formula(users_book, path):
    def retype(*_):
        cells(users_book, "data_y").value = [[value] for value in Y + 1]

    with pytest.raises(InputError, match="data changed"):
        train(path, progress=retype)


def test_text_among_the_data_is_refused_before_anything_is_written(mock_excel, users_book, path):
    cells(users_book, "data_y").value = [["'oops"]]
    with pytest.raises(InputError, match="data_y"):
        train(path)
    assert mock_excel.writes == 1


def test_a_changed_formula_is_caught_by_the_sheets_own_rmse(mock_excel, path):
    path.write_bytes(tampered(Package.open(path), "fitted", lambda formula: formula.replace("1+EXP", "2+EXP")).zip())
    with pytest.raises(VerificationError, match="sheet's RMSE"):
        train(path)


def test_a_missing_excel_is_explained_in_a_line(path, monkeypatch):
    monkeypatch.setattr(xlwings.engines, "active", None)
    with pytest.raises(InputError, match="only on Windows and macOS"):
        train(path)
    monkeypatch.setitem(sys.modules, "xlwings", None)
    monkeypatch.setattr(excel_application, "sys", Mock(platform="linux"))
    with pytest.raises(InputError, match="only on Windows and macOS"):
        train(path, headless=True)
    monkeypatch.setattr(excel_application, "sys", Mock(platform="win32"))
    with pytest.raises(InputError, match=r"pip install"):
        train(path, headless=True)


def test_excels_dates_money_and_errors_become_cell_values():
    given = [datetime(2026, 4, 5, 12), Decimal("1.5"), 3, "#N/A", "text", True, None]
    assert list(map(excel_calls._value, given)) == [46117.5, 1.5, 3.0, CellError("#N/A"), "text", True, None]


def test_on_macos_errors_are_read_from_the_cells_text(monkeypatch):
    cells = Mock()
    cells.options.return_value.value = [[1.0, None], [None, "a"]]
    cells.api.string_value.get.return_value = [["1", ""], ["#DIV/0!", "a"]]
    monkeypatch.setattr(excel_calls, "sys", Mock(platform="darwin"))
    assert excel_calls.read_range(cells) == [[1, None], [CellError("#DIV/0!"), "a"]]
    cells.options.assert_called_once_with(ndim=2, err_to_str=False)


def test_other_open_books_in_the_cloud_do_not_get_in_the_way(users_book, path):
    for name in ("budget.xlsx", path.name):
        in_cloud = Mock()
        in_cloud.name, type(in_cloud).fullname = name, PropertyMock(side_effect=xlwings.XlwingsError)
        users_book.app.books.impl.opened.insert(0, in_cloud)
    assert train(path, method="best").rmse == pytest.approx(rmse_in(users_book))


def test_a_namesake_in_the_cloud_is_not_taken_for_the_file(mock_excel, users_book, path):
    opened = users_book.app.books.impl.opened
    opened[0] = Mock()
    opened[0].name, type(opened[0]).fullname = path.name, PropertyMock(side_effect=xlwings.XlwingsError)
    with pytest.raises(InputError, match=r"open from OneDrive.*Close it there"):
        train(path)
    assert mock_excel.writes == 0


def test_the_users_excel_opens_the_book_without_macros_and_keeps_its_own_setting(mock_excel, path):
    app = xlwings.App(visible=True, add_book=False)
    app.api.AutomationSecurity = 2
    train(path, method="best")
    assert (mock_excel.macro_security_at_opening, app.api.AutomationSecurity) == ([3], 2)
    app.books.impl.opened.clear()
    app.books.impl.open = Mock(side_effect=ComError(-2147352567, "It is damaged.", None, None))
    with pytest.raises(InputError, match="damaged"):
        train(path)
    assert app.api.AutomationSecurity == 2


def test_only_sigmoid_fit_can_be_trained(built):
    with pytest.raises(InputError, match="but this is layer"):
        excel_nn.live(built("layer").path)


@pytest.mark.parametrize("app", ["mock_excel", "libreoffice", pytest.param("excel", marks=pytest.mark.excel)])
def test_headless_saves_the_values_and_nothing_else(request, path, app):
    if app != "excel":
        request.getfixturevalue(app)
    before = Package.open(path)
    trained = train(path, app=app.removeprefix("mock_"), headless=True)
    after = Package.open(path)
    assert trained.saved
    assert after.stored(after.area("coefficients")) == trained.coefficients
    assert after.stored(after.area("rmse")) == [[pytest.approx(rmse_of(trained.coefficients, trained.baseline))]]
    assert all(list(before.formulas(sheet)) == list(after.formulas(sheet)) for sheet in before.sheets)
    assert after.parts.keys() == before.parts.keys()
    assert problems(quickly(path)) == []
    with pytest.raises(InputError, match="--force"):
        excel_nn.build("sigmoid-fit", path)


def test_headless_quits_its_excel_and_never_writes_under_someone_else(mock_excel, path):
    theirs = tampered(Package.open(path), "baseline", lambda value: "7", tag="v").zip()
    with pytest.raises(InputError, match="someone saved it"):
        train(path, headless=True, steps=10, progress=lambda *_: path.write_bytes(theirs))
    assert (path.read_bytes(), mock_excel.running) == (theirs, [])
    path.with_name(f"~${path.name}").touch()
    with pytest.raises(InputError, match="is open in a spreadsheet"):
        train(path, headless=True)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_a_real_ctrl_c_saves_the_best_so_far(needs_libreoffice, path):
    # Told of its first block, the command line is sent the signal in the middle of whatever comes next.
    script = """
import os, signal, threading, excel_nn, excel_nn.cli
live = excel_nn.live
def press(done, *_):
    if done == 20:
        threading.Timer(0.02, os.kill, [os.getpid(), signal.SIGINT]).start()
signal.signal(signal.SIGINT, signal.default_int_handler)
excel_nn.live = lambda *given, **options: live(*given, **options | {"progress": press})
excel_nn.cli.main()
"""
    arguments = ["live", path, "--app", "libreoffice", "--headless", "--json"]
    result = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    report = json.loads(result.stdout)
    assert (result.returncode, result.stderr, report["interrupted"]) == (128 + signal.SIGINT, "", True)
    assert excel_nn.run(path, get=["rmse"])["rmse"] == pytest.approx(report["rmse"])
    assert report["rmse"] < report["rmse_before"]


@pytest.fixture
def no_screen(needs_libreoffice, tmp_path, monkeypatch):
    """LibreOffice keeps its usual profile in this test's folder."""
    if sys.platform != "linux":
        pytest.skip("moves LibreOffice's profile the Linux way")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


def test_a_book_open_in_the_users_libreoffice_is_trained_there_and_left_open(no_screen, path):
    with closing(Link()) as user:
        office = user.launch("--headless", "--norestore", f"--accept={user.connection}")
        try:
            assert user.connect(office)
            user.call("open", path.as_uri())
            user.call("set", user.call("find", "baseline"), [[-4]])
            before = path.read_bytes()
            trained = train(path, app="libreoffice")
            assert trained.rmse_before == pytest.approx(rmse_of(POOR, -4))
            assert user.read(Area(*user.call("find", "coefficients"))) == trained.coefficients
            assert (path.read_bytes(), trained.saved, office.poll()) == (before, False, None)
            with pytest.raises(InputError, match="closed during training"):
                train(path, app="libreoffice", restart=True, progress=lambda *_: user.call("quit"))
        finally:
            end(office)


def test_with_no_screen_it_says_so_and_leaves_nothing_running(no_screen, path, tmp_path):
    result = cli("live", path)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "--headless" in result.stderr
    assert list(tmp_path.rglob(".lock")) + list(tmp_path.glob(".~lock*")) == []


@pytest.mark.excel
def test_a_book_open_in_real_excel_is_trained_there_and_left_open(path):
    before = path.read_bytes()
    with xlwings.App(visible=True, add_book=False) as app:
        book = app.books.open(path)
        trained = train(path)
        assert trained.rmse == pytest.approx(rmse_in(book))
        assert trained.rmse < 0.2
        assert (path.read_bytes(), app.screen_updating, len(app.books)) == (before, True, 1)
        book.close()
