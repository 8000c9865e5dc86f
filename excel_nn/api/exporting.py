"""From a fitted scikit-learn estimator to a `network` workbook."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import Any

from numpy.typing import ArrayLike
from pydantic import ValidationError

from excel_nn.api.building import Built, write_verified
from excel_nn.basics.errors import InputError, VerificationError
from excel_nn.basics.files import PathLike, workbook_path
from excel_nn.importers.estimators.importing import imported
from excel_nn.making.specs import Source
from excel_nn.xlsx.seal import refuse_to_replace_work

_UNSCORED = "The test rows were compared with the estimator, but a model of several targets gets no score."


def from_sklearn(
    estimator: Any,
    path: PathLike,
    *,
    feature_names: Sequence[str] | None = None,
    target_name: str | Sequence[str] = "y",
    test_x: ArrayLike | None = None,
    test_y: ArrayLike | None = None,
    lang: str = "en",
    new_rows: int | None = None,
    force: bool = False,
) -> Built:
    """Write a workbook that predicts as the fitted estimator does. Rows that it never saw may be given, to score it.

    It has room for 50 new rows, or for fewer if the model is large, unless `new_rows` says how many.
    """
    destination = workbook_path(path, "network.xlsx")
    if not force:
        refuse_to_replace_work(destination)
    try:
        # The estimator is asked about rows that it warns of, such as those with unknown categories.
        with warnings.catch_warnings(action="ignore"):
            keys, tried = imported(estimator, feature_names, target_name, test_x, test_y, new_rows)
    except InputError as error:
        raise InputError(f"from_sklearn: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        complaint = first["msg"].removeprefix("Value error, ")
        raise InputError(f"from_sklearn: {first['loc'][0]}: {first['input']!r:.60}: {complaint}.") from error
    except VerificationError as error:
        raise VerificationError(f"{destination} was not written, because {error}") from error
    spec = Source("from_sklearn", "network", {}).settle(keys | {"lang": lang})
    edits = {"new_samples": list(islice(cycle(tried), int(keys["new_rows"])))}
    built = write_verified(replace(spec, edits=edits), destination)
    if test_y is not None and not keys["held_out"]:
        built.findings["advice"].append(_UNSCORED)
    return built
