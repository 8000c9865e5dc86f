"""The test rows that come with an estimator."""

from collections import Counter
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from excel_nn.basics.errors import InputError
from excel_nn.importers.estimators.draft import Raw
from excel_nn.importers.estimators.encoders import is_gap
from excel_nn.lessons.network.pipeline.model import Pipeline
from excel_nn.lessons.network.task import as_label


def label_of(value: Any) -> Any:
    return str(value).upper() if isinstance(value, bool) else as_label(value)


def _cell(raw: Raw, value: Any) -> float | str | None:
    if is_gap(value) or (isinstance(value, str) and not value.strip()):
        return None
    if isinstance(value, Real | np.bool_):
        return float(value)
    try:
        return str(value) if raw.texts else float(value)
    except (TypeError, ValueError):
        return str(value)


def samples_of(x: Any, model: Pipeline, raws: Sequence[Raw], frame_names: Sequence[str] | None) -> list[list[Any]]:
    """The values of the columns that are used. Each row must have an answer."""
    if hasattr(x, "columns") and frame_names is not None:
        raws, frame_names = zip(*(it for it in zip(raws, frame_names, strict=True) if it[0].is_used), strict=True)
        if absent := set(frame_names) - set(x.columns):
            raise InputError(f"test_x lacks the column '{min(absent)}'.")
        x = x[list(frame_names)]
    table = np.asarray(x.toarray() if hasattr(x, "toarray") else x, object)
    if table.shape[1:] != (len(raws),) or not len(table):
        raise InputError(f"test_x must have {len(raws)} columns, and a row for each of test_y.")
    samples = [[_cell(raw, it) for raw, it in zip(raws, row, strict=True) if raw.is_used] for row in table.tolist()]
    read = model.read(samples)
    for row in np.flatnonzero(np.isnan(model.outcome(read).answers).any(axis=1))[:1]:
        held = [
            f"{'a gap' if samples[row][at] is None else repr(samples[row][at])} in '{model.features[at].name}'"
            for at in np.flatnonzero(np.isinf(read[row]))
        ]
        raise InputError(f"row {row + 1} of test_x has {[*held, 'a value'][0]}, which the model does not take.")
    return samples


def trials_of(samples: list[list[Any]], y: Any, classes: list[Any]) -> dict[str, Any]:
    """A row that is all gaps is an empty one to a sheet, and is left out."""
    targets = np.asarray(y).ravel().tolist()
    if len(targets) != len(samples):
        raise InputError("test_x must have a row for each of test_y.")
    try:
        if any(map(is_gap, targets)):
            raise ValueError
        targets = list(map(label_of, targets)) if classes else np.asarray_chkfinite(targets, np.float64).tolist()
    except (TypeError, ValueError) as error:
        raise InputError(f"test_y must hold no gaps, and only {'classes' if classes else 'numbers'}.") from error
    if classes and (strangers := set(targets) - set(classes)):
        raise InputError(f"test_y holds {strangers.pop()!r}, which is none of the model's classes.")
    kept = [at for at, row in enumerate(samples) if row.count(None) < len(row)]
    if not kept:
        raise InputError("test_x holds only gaps.")
    samples, targets = [samples[at] for at in kept], [targets[at] for at in kept]
    guess = Counter(targets).most_common(1)[0][0] if classes else float(np.mean(targets))
    return {"samples": samples, "targets": targets, "guess": guess}
