"""LibreOffice and Excel as processes: started again if they die, never left behind, and nobody else's touched."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock, call

import pytest
import xlwings
from support import foreign, opened
from xlwings_over_libreoffice import App

from excel_nn import InputError
from excel_nn.engines import OpenBook, start
from excel_nn.engines.excel import calls as excel_calls
from excel_nn.engines.excel import engine as excel_engine
from excel_nn.engines.keeper import Keeper, kill
from excel_nn.xlsx import Package

SUM = {"A1": 1, "A2": 2, "A3": 3, "B1": "=A1+10*A2+100*A3"}


def eventually(is_so, seconds=20):
    deadline = time.monotonic() + seconds
    while not is_so() and time.monotonic() < deadline:
        time.sleep(0.05)
    return is_so()


def python(script, *arguments, **options):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **options)


@pytest.fixture(params=["libreoffice", "its bridge", "mock_excel"])
def mortal(request):
    """An engine, and a way to end its application behind its back."""
    if request.param == "mock_excel":
        excel = request.getfixturevalue("mock_excel")
        with start("excel") as engine:
            yield engine, excel.close
    else:
        engine = request.getfixturevalue("libreoffice")
        is_office = request.param == "libreoffice"
        yield engine, lambda: kill((engine.application.launcher if is_office else engine.link._bridge).pid)


def test_a_dead_application_is_started_again_with_the_edits_so_far(mortal):
    engine, end_it = mortal
    book = OpenBook(engine, foreign(SUM))
    book.set("Sheet!A2", 9)
    assert book.values("Sheet!B1") == [391]
    book.set("Sheet!A1:A2", [4, 5])
    assert book.values("Sheet!B1") == [354]
    book.set("Sheet!A2", 6)
    assert book.values("Sheet!B1") == [364]
    book.set("Sheet!A3", 7)
    end_it()
    assert book.values("Sheet!B1") == [764]


def test_circular_formulas_keep_their_memory_through_a_death(libreoffice, built):
    def weights_after_steps(dying):
        book = opened(libreoffice, built("perceptron-iterative").path, reset=1)
        book.set("reset", 0)
        for sample in (4, 2, 3, 4):
            for name, value in (("sample_number", sample), ("clock", 1), ("clock", 0)):
                book.set(name, value)
        book.values("current_weights")
        if dying:
            kill(libreoffice.application.launcher.pid)
        return book.values("current_weights")

    expected = weights_after_steps(dying=False)
    assert any(expected)
    assert weights_after_steps(dying=True) == expected


def test_a_second_death_is_an_error_and_the_engine_serves_the_next_workbook(mock_excel, monkeypatch):
    with start("excel") as engine:
        with monkeypatch.context() as patch:
            patch.setattr(App, "CalculateFull", lambda app: (app.die(), app.api))
            with pytest.raises(InputError, match=r"^Excel stopped answering\. It was started again"):
                OpenBook(engine, foreign(SUM)).values("Sheet!B1")
        assert len(mock_excel.started) == 2
        assert OpenBook(engine, foreign(SUM)).values("Sheet!B1") == [321]


def test_a_refusal_is_not_taken_for_a_death(libreoffice):
    libreoffice.open(package := foreign(SUM))
    launcher = libreoffice.application.launcher
    with pytest.raises(InputError, match="failed to read"):
        libreoffice.read(package.area("Sheet!A1")._replace(sheet="No such"))
    assert libreoffice.application.launcher is launcher


_STUCK = """
import signal, sys
from pathlib import Path
from excel_nn.engines import start
from excel_nn.xlsx import Package
signal.signal(signal.SIGINT, signal.default_int_handler)
with start("libreoffice") as engine:
    print(engine.application.folder, engine.link.connection, engine.application.launcher.pid, sep="\\n", flush=True)
    engine.open(Package.open(Path(sys.argv[1])))
    engine.calculate()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="lists processes with ps")
@pytest.mark.parametrize("ending", ["SIGKILL", "SIGINT"])
def test_a_libreoffice_stuck_in_a_calculation_ends_with_its_owner(needs_libreoffice, tmp_path, ending):
    endless = {f"A{row}": f"=SUMPRODUCT(SIN(ROW(B1:B1000000)+{row}))" for row in range(1, 3000)}
    (tmp_path / "endless.xlsx").write_bytes(foreign(endless).zip())
    with python(_STUCK, tmp_path / "endless.xlsx", stderr=subprocess.DEVNULL) as owner:
        folder, connection, office = (owner.stdout.readline().strip() for _ in range(3))

        def processes():
            return subprocess.check_output(["ps", "-ewwo", "args"], text=True, errors="replace").count(connection)

        with pytest.raises(subprocess.TimeoutExpired):
            owner.wait(2)
        assert processes() >= 2
        owner.send_signal(getattr(signal, ending))
        if not eventually(lambda: processes() == 0 and not Path(folder).exists()):
            kill(int(office))
            pytest.fail("LibreOffice or its folder outlived the owner")


_KEEPING = """
import sys
from pathlib import Path
from excel_nn.engines.keeper import Keeper
keeper = Keeper(int(sys.argv[1]), Path(sys.argv[2]))
print(flush=True)
input()
"""


def test_any_application_ends_with_a_killed_owner_and_no_sooner(tmp_path):
    (tmp_path / "copy.xlsx").touch()
    with python("input()") as ours, python("input()") as other, python(_KEEPING, ours.pid, tmp_path) as owner:
        owner.stdout.readline()
        assert not eventually(lambda: ours.poll() is not None, seconds=1)
        owner.kill()
        assert eventually(lambda: ours.poll() is not None and not tmp_path.exists())
        assert other.poll() is None


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_of_the_owner_does_not_hold_up_the_end(tmp_path):
    with python("input()") as ours:
        with closing(Keeper(ours.pid, tmp_path)):
            if not (fork := os.fork()):
                time.sleep(30)
                os._exit(0)
        assert os.waitpid(fork, os.WNOHANG) == (0, 0)
        kill(fork)
        os.waitpid(fork, 0)


# In a console or session of its own, so that the key press reaches nothing else.
_PRESSING_CTRL_C = """
import ctypes, os, signal, subprocess, sys, time
from excel_nn.engines.keeper import DETACHED
if sys.platform == "win32":
    ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
signal.signal(signal.SIGINT, signal.default_int_handler)
echo = [sys.executable, "-uc", "print(); print(input())"]
pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
children = [subprocess.Popen(echo, **pipes, **options) for options in ({}, DETACHED)]
for child in children:
    child.stdout.readline()
try:
    os.kill(0, signal.CTRL_C_EVENT if sys.platform == "win32" else signal.SIGINT)
    time.sleep(20)
except KeyboardInterrupt:
    time.sleep(1)
    print([child.communicate("alive")[0].strip() for child in children])
"""


def test_ctrl_c_does_not_reach_the_processes_that_we_start():
    apart = {"creationflags": subprocess.CREATE_NO_WINDOW} if sys.platform == "win32" else {"start_new_session": True}
    assert python(_PRESSING_CTRL_C, **apart).communicate()[0].strip() == "['', 'alive']"


def test_only_our_own_excel_is_ended(mock_excel):
    # As far as xlwings can see, an Excel that shows a file in Protected View has no workbook.
    users = xlwings.App(visible=True, add_book=False).impl
    with start("excel") as engine:
        assert OpenBook(engine, foreign(SUM)).values("Sheet!B1") == [321]
    ours = mock_excel.started[-1]
    assert eventually(lambda: ours.process.poll() is not None)
    assert (mock_excel.running, users.process.poll()) == ([users], None)


# On Windows this is xlwings' own handler. Elsewhere it cannot be imported, so a like one is registered.
_EXITING = """
import atexit, sys, types, xlwings
from excel_nn.engines.excel import application as excel_application
if sys.platform == "win32":
    xlwings._xlwindows.Apps.cleanup = lambda: print("killed")
else:
    sys.modules["xlwings._xlwindows"] = types.SimpleNamespace(cleanup=atexit.register(lambda: print("killed")))
    xlwings.engines.active = object()
if sys.argv[1] == "through us":
    excel_application.xlwings()
"""


@pytest.mark.parametrize(("use", "printed"), [("directly", "killed\n"), ("through us", "")])
def test_no_excel_is_killed_when_python_exits(use, printed):
    with python(_EXITING, use) as process:
        assert (process.communicate()[0], process.returncode) == (printed, 0)


def test_a_workbook_with_macros_is_opened_with_them_disabled(mock_excel):
    parts = dict(foreign(SUM).parts)
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(
        b"openxmlformats-officedocument.spreadsheetml.sheet.main", b"ms-excel.sheet.macroEnabled.main"
    )
    with start("excel") as engine:
        assert OpenBook(engine, Package(parts, "macros.xlsm")).values("Sheet!B1") == [321]
    assert mock_excel.macro_security_at_opening == [3]


def test_on_a_mac_the_copy_lies_in_excels_sandbox_and_macros_are_disabled(tmp_path, monkeypatch):
    application, appscript = Mock(), Mock()
    monkeypatch.setattr(excel_calls, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setitem(sys.modules, "appscript", appscript)
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr(excel_engine, "new_application", lambda visible: application)
    with pytest.raises(InputError, match="Start Excel once"):
        start("excel")
    (sandbox := tmp_path / "Library/Group Containers/UBF8T346G9.Office").mkdir(parents=True)
    with python("input()") as process:
        application.pid = process.pid
        with start("excel") as engine:
            engine.open(foreign(SUM))
            (copy,) = sandbox.rglob("*.xlsx")
    assert application.mock_calls == [
        call.api.automation_security.get(),
        call.api.automation_security.set(appscript.k.msoAutomationSecurityForceDisable),
        call.books.open(copy, update_links=False),
        call.api.automation_security.set(application.api.automation_security.get.return_value),
        call.books.open().close(),
        call.quit(),
    ]
    assert list(sandbox.iterdir()) == []


def test_the_words_sent_to_excel_for_mac_are_in_xlwings_dictionary():
    from xlwings import mac_dict

    assert "automation_security" in dict(mac_dict.properties)
    assert "msoAutomationSecurityForceDisable" in dict(mac_dict.enums)
