"""LibreOffice is found as each system lays it out. The layouts are made here, around a stand-in for `uno`."""

import shlex
import sys
import venv
from pathlib import Path
from types import SimpleNamespace

import pytest

from excel_nn import InputError
from excel_nn.engines.libreoffice import installation as libreoffice_installation
from excel_nn.engines.libreoffice import link as libreoffice_link
from excel_nn.engines.libreoffice.installation import find

with_shell_scripts = pytest.mark.skipif(sys.platform == "win32", reason="the layout is made of shell scripts")
BUNDLE = "Applications/LibreOffice.app/Contents"


@pytest.fixture
def system(tmp_path, monkeypatch):
    """An empty computer, whose root is the test's folder."""

    def become(platform):
        monkeypatch.setattr(libreoffice_installation, "sys", SimpleNamespace(platform=platform))
        monkeypatch.setattr(libreoffice_installation, "_ROOT", tmp_path)
        monkeypatch.setattr(libreoffice_link, "installation", find)
        folders = {"PATH": "bin", "HOME": "home", "PROGRAMFILES": "Program Files", "PROGRAMFILES(X86)": "x86"}
        for name, folder in folders.items():
            monkeypatch.setenv(name, str(tmp_path / folder))
        return tmp_path

    return become


def program(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


def put_uno_in(folder):
    (folder / "com/sun/star").mkdir(parents=True)
    (folder / "uno.py").touch()
    (folder / "com/sun/star/beans.py").write_text("PropertyValue = None")
    (folder / "com/sun/star/connection.py").write_text("NoConnectException = None")


def bundled_python(path):
    """Like LibreOffice's, it makes `uno` importable through PYTHONPATH alone."""
    put_uno_in(path.parent / "library")
    library, python = shlex.quote(str(path.parent / "library")), shlex.quote(sys.executable)
    return program(path, f'PYTHONPATH=${{PYTHONPATH:+$PYTHONPATH:}}{library} exec {python} "$@"')


@with_shell_scripts
@pytest.mark.parametrize(
    ("platform", "office", "python"),
    [
        ("win32", "Program Files/LibreOffice/program/soffice.exe", "Program Files/LibreOffice/program/python.exe"),
        ("darwin", f"{BUNDLE}/MacOS/soffice", f"{BUNDLE}/Resources/python"),
        ("darwin", f"home/{BUNDLE}/MacOS/soffice", f"home/{BUNDLE}/Resources/python"),
        ("linux", "opt/libreoffice25.2/program/soffice", "opt/libreoffice25.2/program/python"),
        ("linux", "bin/soffice", "usr/bin/python3"),
    ],
)
def test_each_usual_layout_is_found_and_its_python_runs_the_bridge(system, monkeypatch, platform, office, python):
    root = system(platform)
    expected = program(root / office), bundled_python(root / python)
    # The user's own Python settings are for another version.
    (root / "json.py").write_text("raise SystemExit(1)")
    monkeypatch.setenv("PYTHONPATH", str(root))
    assert find() == expected
    link = libreoffice_link.Link()
    assert link.call("has_died") is True
    link.close()


@with_shell_scripts
def test_homebrews_script_does_not_hide_the_application(system):
    root = system("darwin")
    expected = program(root / BUNDLE / "MacOS/soffice"), bundled_python(root / BUNDLE / "Resources/python")
    (root / "bin").mkdir()
    (root / "bin/soffice").symlink_to(program(root / "Caskroom/soffice.wrapper.sh", f'"{expected[0]}" "$@"'))
    # On a Mac this one only offers to install the developer tools.
    bundled_python(root / "usr/bin/python3")
    assert find() == expected


@with_shell_scripts
def test_a_python_without_uno_is_passed_over(system):
    root = system("linux")
    program(root / "bin/soffice")
    program(root / "bin/python", f'exec {shlex.quote(sys.executable)} "$@"')
    assert find() is None


if sys.platform == "win32":

    def test_a_real_python_exe_is_found_beside_soffice_exe(system):
        office = Path(system("win32"), "Program Files", "LibreOffice")
        venv.create(office)
        folder = (office / "Scripts").rename(office / "program")
        put_uno_in(office / "Lib" / "site-packages")
        (folder / "soffice.exe").touch()
        assert find() == (str(folder / "soffice.exe"), str(folder / "python.exe"))
        link = libreoffice_link.Link()
        assert link.call("has_died") is True
        link.close()


@pytest.mark.parametrize(
    ("platform", "remedy"), [("win32", "'program' folder"), ("darwin", "Applications"), ("linux", "python3-uno")]
)
def test_the_remedy_is_for_the_users_own_system(system, platform, remedy):
    system(platform)
    with pytest.raises(InputError, match=f"was not found.*{remedy}") as refusal:
        libreoffice_link.Link()
    assert ("Debian" in str(refusal.value)) == (platform == "linux")
