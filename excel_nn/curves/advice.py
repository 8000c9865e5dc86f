"""What in the data may deserve a second look."""

import numpy as np

from excel_nn.reference import Floats

_OUTLYING = 5
_DECADES_FOR_LOGARITHMS = 2.5


def outlier(residuals: Floats) -> int | None:
    """The row that the curve misses many times further than it does the others, if there is one."""
    worst = int(np.abs(residuals).argmax())
    others = np.sqrt(np.mean(np.delete(residuals, worst) ** 2))
    return worst if len(residuals) >= 12 and abs(residuals[worst]) > _OUTLYING * others else None


def suits_logarithms(x: Floats) -> bool:
    """Whether x is spread over decades, with most values crowded at the low end, as doses are."""
    positive = np.unique(x[x > 0])
    if x.min() < 0 or np.log10(positive[-1] / positive[0]) < _DECADES_FOR_LOGARITHMS:
        return False
    return bool(np.median(positive) < positive[-1] / 10)
