"""The process that marks hand-ins: its clock, its pipes and its end."""

import _thread
import os
import pickle
import signal
import subprocess
import threading
from contextlib import closing
from pathlib import Path

import pytest
from classes import KEY, PERFECT, class_of
from students import fill_in

import excel_nn
from excel_nn.classroom import supervisor
from excel_nn.classroom.key import Key

SLOW_SCIPY = """
import sys, time
class Slow:
    def find_spec(self, name, path, target=None):
        if name == "scipy":
            time.sleep(4)
sys.meta_path.insert(0, Slow())
"""
ENDLESS = ["=FACT(99999999)", *PERFECT[1:]]


@pytest.fixture
def workers(monkeypatch):
    started, popen = [], subprocess.Popen

    def start(*arguments, **options):
        started.append(popen(*arguments, **options))
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", start)
    return started


def test_a_slow_start_counts_against_nobody(here, monkeypatch):
    Path("sitecustomize.py").write_text(SLOW_SCIPY)
    monkeypatch.setenv("PYTHONPATH", str(here), prepend=os.pathsep)
    monkeypatch.setattr(supervisor, "SECONDS_PER_FILE", 3)
    (handout,) = class_of(1)
    fill_in(handout, [*PERFECT[:5], "=AVERAGE(1,TANH({last_sum}/2))"], Path("in/a.xlsx"))
    (hand_in,) = excel_nn.grade("in", KEY).hand_ins
    assert (hand_in.points, hand_in.flags) == (6, [])


def test_the_consoles_code_page_has_no_say(here, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "utf-16")
    (handout,) = class_of(1, lang="kk")
    fill_in(handout, ["білмеймін", *PERFECT[1:]], Path("in/жұмыс.xlsx"))
    assert excel_nn.grade("in", KEY).hand_ins[0].marks[0].entry == "білмеймін"


def test_ctrl_c_ends_the_worker_at_once(here, monkeypatch, workers):
    monkeypatch.setattr(supervisor, "SECONDS_PER_FILE", 600)
    fill_in(*class_of(1), ENDLESS, Path("in/a.xlsx"))
    # A shell that starts the tests in the background has them ignore Ctrl-C.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(4, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        excel_nn.grade("in", KEY)
    signal.signal(signal.SIGINT, before)
    assert [worker.poll() is not None for worker in workers] == [True]


def test_a_worker_that_nobody_watches_ends_by_itself(here, monkeypatch, workers):
    monkeypatch.setattr(supervisor, "SECONDS_PER_FILE", 1)
    fill_in(*class_of(1), ENDLESS, Path("in/a.xlsx"))
    fill_in(*class_of(1), PERFECT, Path("in/b.xlsx"))
    with closing(supervisor.Supervisor(Key.read(Path(KEY)))) as watcher:
        watcher.findings(Path("in/b.xlsx"))
        pickle.dump(here / "in/a.xlsx", workers[-1].stdin)
        workers[-1].stdin.flush()
        assert workers[-1].wait(30) != 0
