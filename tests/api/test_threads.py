"""The API can be called from several threads at once."""

import gc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from support import foreign

from excel_nn.basics.files import write_whole
from excel_nn.basics.memory import collector_paused
from excel_nn.engines import OpenBook, start
from excel_nn.engines.formulas.engine import Calculator
from excel_nn.xlsx import Area, Package
from excel_nn.xlsx.contents import Contents


def test_threads_that_write_into_one_folder_keep_their_own_files(tmp_path):
    contents = {tmp_path / f"{number}.xlsx": str(number).encode() * 10_000 for number in range(200)}
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write_whole, contents, contents.values()))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == contents


def test_the_collector_is_on_again_when_one_pause_ends_just_as_another_begins(monkeypatch):
    first, is_enabled = ExitStack(), gc.isenabled
    first.enter_context(collector_paused())

    def look_as_the_first_ends():
        with first:
            return is_enabled()

    monkeypatch.setattr(gc, "isenabled", look_as_the_first_ends)
    with collector_paused():
        pass
    assert is_enabled()


# In a new process, so that the threads also load the libraries at the same time.
_WORKING = """
import gc, sys, excel_nn
from concurrent.futures import ThreadPoolExecutor
jobs = [(template, lang) for template in ("layer", "activation", "sigmoid-fit") for lang in ("en", "ru", "kk")]
def work(job, folder):
    path = excel_nn.build(job[0], f"{folder}/{job[0]}-{job[1]}.xlsx", lang=job[1]).path
    values = [excel_nn.run(path, get=["self_check"], engine=engine) for engine in ("formulas", "formualizer")]
    return path.read_bytes(), values, excel_nn.check(path, ["formulas"]).problems
sys.setswitchinterval(1e-4)
with ThreadPoolExecutor(len(jobs)) as pool:
    together = list(pool.map(work, jobs, ["together"] * len(jobs)))
assert together == [work(job, "alone") for job in jobs]
assert gc.isenabled()
"""


def test_building_running_and_checking_together_give_what_they_give_alone(here):
    result = subprocess.run([sys.executable, "-c", _WORKING], capture_output=True, text=True, timeout=180)
    assert (result.returncode, result.stderr) == (0, "")


def test_each_thread_can_have_its_own_libreoffice(needs_libreoffice):
    def doubled(number):
        with start("libreoffice") as engine:
            return OpenBook(engine, foreign({"A1": number, "B1": "=2*A1"})).values("Sheet!B1")

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(doubled, [3, 4])) == [[6], [8]]


def test_let_gives_each_thread_its_own_numbers(here):
    Path("book.xlsx").write_bytes(foreign({"A1": 0, "A2": ("=_xlfn.LET(_xlpm.x,A1,_xlpm.x*2)", 0)}).zip())
    formula = Contents.of(Package.open(Path("book.xlsx"))).formulas[cell := Area.cell("Sheet", 2, 1)]

    def doubled(number):
        return Calculator(lambda _: float(number)).evaluate(cell, formula)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(doubled, range(300)))
    sys.setswitchinterval(interval)
    assert found == list(range(0, 600, 2))
