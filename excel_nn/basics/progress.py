"""Telling whoever listens how far a long training has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# The steps done, the most steps, and the error so far.
Progress = Callable[[int, int, float], None]

_listener: ContextVar[Progress | None] = ContextVar("listener", default=None)


@contextmanager
def reporting_to(listener: Progress | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(done: int, steps: int, error: float) -> None:
    if listener := _listener.get():
        listener(done, steps, error)
