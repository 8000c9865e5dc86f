"""From an ONNX model, or a Python function of tensors, to a workbook."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from os import PathLike as OsPath
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from excel_nn.api.building import Built, write_verified
from excel_nn.basics.errors import InputError
from excel_nn.basics.files import PathLike, workbook_path
from excel_nn.basics.memory import collector_paused
from excel_nn.importers.functions import Function, traced
from excel_nn.lessons import COMPILED
from excel_nn.lessons.compiled.plan import Plan
from excel_nn.lessons.compiled.spec import Compiled
from excel_nn.making.specs import Spec, validated
from excel_nn.sheet.cell_writing import FormulaTooLong
from excel_nn.xlsx.seal import refuse_to_replace_work


@contextmanager
def _about(label: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{label}: {error}") from error


def _destination(output: PathLike, stem: str, force: bool) -> Path:
    path = workbook_path(output, f"{stem}.xlsx")
    if not force:
        refuse_to_replace_work(path)
    return path


def _written(plan: Plan, keys: dict[str, Any], label: str, path: Path) -> Built:
    try:
        return write_verified(Spec(COMPILED, validated(Compiled, keys, label).following(plan), None, None), path)
    except FormulaTooLong as error:
        raise InputError(f"{label}: one of its layers needs too long a formula. {error}") from error


@collector_paused()
def from_onnx(
    model: Any,
    path: PathLike,
    *,
    rows: int | None = None,
    sizes: Mapping[str, int] = {},
    labels: Sequence[str] = (),
    lang: str = "en",
    force: bool = False,
) -> Built:
    """Write a workbook that calculates as the model does, which is a file or an `onnx.ModelProto`.

    `sizes` fixes free dimensions by name. `labels` name the columns of the first output, whose largest is the answer.
    """
    if not find_spec("onnx"):
        raise InputError('Compiling needs the onnx package. Install it with: pip install "excel-nn[onnx]"')
    from excel_nn.importers.onnx.compiling import compiled
    from excel_nn.importers.onnx.reading import read_model

    if not all(type(count) is int and count > 0 for count in (*sizes.values(), 1 if rows is None else rows)):
        raise InputError("The number of rows, and each size, must be a whole number from 1.")
    is_file = isinstance(model, str | OsPath)
    label, stem = (str(model), Path(model).stem) if is_file else ("from_onnx", Path(path).stem or "model")
    destination, proto = _destination(path, stem, force), read_model(Path(model)) if is_file else model
    with _about(label):
        plan, keys = compiled(proto, rows, sizes, list(map(str, labels)))
    return _written(plan, keys | {"title": stem, "lang": lang}, label, destination)


@collector_paused()
def from_function(
    function: Function,
    path: PathLike,
    inputs: Mapping[str, ArrayLike],
    *,
    gradients: Sequence[str] = (),
    title: str = "",
    lang: str = "en",
    force: bool = False,
) -> Built:
    """Write a workbook of a function that takes these inputs as tensors, and returns its steps by name.

    The last step is the answer. For each input in `gradients`, the workbook also finds how the answer's sum follows it.
    """
    name = getattr(function, "__name__", "model").strip("<>")
    destination = _destination(path, name, force)
    with _about(name):
        plan, keys = traced(function, inputs, [gradients] if isinstance(gradients, str) else gradients)
    return _written(plan, keys | {"title": title or name, "lang": lang}, name, destination)
