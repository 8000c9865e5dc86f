"""From a fitted scikit-learn model to a `network` workbook."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from excel_nn.api.building import Built, build
from excel_nn.basics.files import PathLike
from excel_nn.importers.estimators import network_keys


def from_sklearn(
    estimator: Any,
    path: PathLike,
    *,
    feature_names: Sequence[str] | None = None,
    target_name: str = "y",
    test_x: ArrayLike | None = None,
    test_y: ArrayLike | None = None,
    lang: str = "en",
    new_rows: int = 50,
    force: bool = False,
) -> Built:
    """Write a workbook that predicts as the fitted estimator does. Rows that it never saw may be given, to score it."""
    keys = network_keys(estimator, feature_names, target_name, test_x, test_y)
    return build("network", path, force=force, lang=lang, new_rows=new_rows, **keys)
