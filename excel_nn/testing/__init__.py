"""The pytest plugin: a `workbook` fixture. pytest loads it for every project, so it imports nothing heavy."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from excel_nn.api.running import Workbook
    from excel_nn.basics.files import PathLike


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--workbook-engine", default="formulas", help="The engine of the `workbook` fixture.")


@pytest.fixture
def workbook(request: pytest.FixtureRequest) -> Iterator[Callable[..., "Workbook"]]:
    """Open a workbook: `book = workbook("a.xlsx")`. Then `book["rate"] = 0.1` sets, and `book["loss"]` reads."""
    from excel_nn.api.running import open_workbook

    with ExitStack() as stack:

        def opened(path: "PathLike", engine: str | None = None) -> "Workbook":
            found = request.config.rootpath / path
            chosen = engine or request.config.getoption("--workbook-engine")
            return stack.enter_context(open_workbook(found if found.exists() else path, chosen))

        yield opened
