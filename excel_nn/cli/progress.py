"""A progress bar on standard error, where that is a terminal."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from excel_nn.basics.progress import Progress


@contextmanager
def training_bar(measure: str) -> Iterator[Progress]:
    with ExitStack() as stack:

        @cache
        def bar() -> Any:
            """Made on first use: most builds train nothing, and need not load Rich."""
            from rich import console, progress

            columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TextColumn("{task.description}")
            shown = stack.enter_context(
                progress.Progress(*columns, console=console.Console(stderr=True), transient=True)
            )
            return shown, shown.add_task("")

        def update(done: int, steps: int, error: float) -> None:
            if sys.stderr.isatty():
                shown, task = bar()
                shown.update(task, completed=done, total=steps, description=f"{measure} {error:.6g}")

        yield update
