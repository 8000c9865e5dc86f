"""Keeping Python's garbage collector out of the way."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_seldom() -> None:
    """For a process that does one job and ends: only after millions of new objects, and not on the way out."""
    gc.set_threshold(3_000_000, 1, 1)
    atexit.register(gc.freeze)


@contextmanager
def collector_paused() -> Iterator[None]:
    """A large workbook is millions of objects that all stay in use; searching them for garbage only slows the work."""
    # Only the thread that finds it on may touch it, or another could switch it off just after that one has finished.
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
