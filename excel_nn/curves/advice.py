"""What in the data may deserve a second look."""

import numpy as np

from excel_nn.reference import Floats

_OUTLYING = 5
_ROWS_TO_JUDGE = 12
_MORE_SCATTER = 4


def outlier(residuals: Floats) -> int | None:
    """The row that the curve misses many times further than it does the others, if there is one."""
    worst = int(np.abs(residuals).argmax())
    others = np.sqrt(np.mean(np.delete(residuals, worst) ** 2))
    return worst if len(residuals) >= _ROWS_TO_JUDGE and abs(residuals[worst]) > _OUTLYING * others else None


def scatter_grows(fitted: Floats, residuals: Floats) -> bool:
    """Whether the curve misses the highest third of the rows several times further than the lowest."""
    if len(fitted) < _ROWS_TO_JUDGE or (fitted + residuals).min() <= 0:
        return False
    low, _, high = (np.mean(np.abs(each)) for each in np.array_split(residuals[np.argsort(fitted)], 3))
    return bool(high > _MORE_SCATTER * low)
