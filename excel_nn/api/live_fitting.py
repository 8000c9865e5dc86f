"""The fitting loop inside a running spreadsheet. One loop serves Excel and LibreOffice, seen or hidden."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from excel_nn.basics.errors import InputError, VerificationError
from excel_nn.basics.files import PathLike
from excel_nn.basics.progress import Progress
from excel_nn.curves.curve import Curve, positions
from excel_nn.curves.fit import check_request, check_training, fit_each
from excel_nn.curves.result import as_fits
from excel_nn.curves.sample import Model, Sample
from excel_nn.curves.trial import STEPS, Trial
from excel_nn.engines.live_books import LiveBook, open_live
from excel_nn.lessons.sigmoid_fit.report_spec import Report, stored
from excel_nn.making.specs import validated
from excel_nn.reference import Floats
from excel_nn.teaching.record import read_record
from excel_nn.teaching.sigmoids.known import as_row
from excel_nn.teaching.sigmoids.spec import as_stored, expected_rmse, filled_rows
from excel_nn.xlsx import Package

FRAME_SECONDS = 0.08
_SHORTEST_BLOCK, _LONGEST_BLOCK = 4, 20_000


@dataclass(frozen=True)
class Trained:
    """`rmse` is Python's figure for the coefficients now in the sheet, and `sheet_rmse` the sheet's own."""

    path: Path
    method: str
    steps: int
    coefficients: list[list[float]]
    baseline: float
    rmse_before: float
    rmse: float
    sheet_rmse: float
    interrupted: bool
    saved: bool


class _FitSheet:
    """The data and the curve of an open `sigmoid-fit` workbook."""

    def __init__(self, book: LiveBook, label: str, model: Model) -> None:
        self.book, self.label = book, label
        self._require_usable_inputs()
        self.x, self.y = self._data()
        self.start = Curve(
            self._numbers("coefficients").reshape(-1, 3), float(self._numbers("baseline")[0]), model.log_x
        )
        try:
            self.sample = Sample(self.x, self.y, model, self.start.count)
        except InputError as error:
            raise InputError(f"{label}: {error}") from error

    def _require_usable_inputs(self) -> None:
        if complaint := self.book.values("input_problem")[0]:
            raise InputError(f"{self.label}: {complaint}")

    def _numbers(self, name: str) -> Floats:
        return np.array([value if isinstance(value, float) else math.nan for value in self.book.values(name)])

    def _data(self) -> tuple[Floats, Floats]:
        return filled_rows({name: self._numbers(name) for name in ("data_x", "data_y")})

    def rmse_of(self, curve: Curve) -> float:
        return math.sqrt(curve.rss_on(self.x, self.y) / len(self.y))

    def show(self, curve: Curve) -> None:
        self.book.show({"coefficients": curve.coefficients.tolist(), "baseline": [[curve.baseline]]})

    def show_uncertainty(self, curve: Curve, method: str) -> None:
        """Without it, a report withholds its results once the curve has moved."""
        (fit,) = as_fits([curve], [self.sample], method)
        self.book.show({"uncertainty": [list(stored(as_row(fit, fit.rss)))]})

    def own_rmse(self, curve: Curve) -> float:
        """The sheet's RMSE, which must be Python's for the curve that it shows."""
        own, expected = self.book.values("rmse")[0], expected_rmse(curve, self.x, self.y)
        if isinstance(own, float) and abs(own - float(expected.values)) <= float(expected.tolerance):
            return own
        self._require_usable_inputs()
        if not all(map(np.array_equal, self._data(), (self.x, self.y))):
            raise InputError(f"{self.label}: its data changed during training. Run live again to fit the new data.")
        raise VerificationError(
            f"{self.label}: the sheet's RMSE is {own}, but Python's is {expected.values}. Has a formula been changed?"
        )


def _blocks(sheet: _FitSheet, method: str, steps: int, seed: int, restart: bool) -> Iterator[tuple[int, Curve]]:
    """The steps done and the best curve so far. Blocks start short, since most of the learning comes early."""
    start = sheet.start
    if method == "best":
        yield 0, fit_each([sheet.sample], start.count)[0]
        return
    trial = Trial(positions(sheet.x, start.log_x), sheet.y, start.count if restart else start, start.log_x, seed)
    while trial.steps < steps and not trial.has_stalled:
        trial.advance(min(max(trial.steps // 6, _SHORTEST_BLOCK), _LONGEST_BLOCK, steps - trial.steps))
        yield trial.steps, trial.best


def live(
    book: PathLike,
    *,
    app: str | None = None,
    method: str = "trial",
    steps: int = STEPS,
    seed: int = 0,
    restart: bool = False,
    headless: bool = False,
    progress: Progress | None = None,
) -> Trained:
    """Train the curve of a `sigmoid-fit` workbook in Excel or LibreOffice, where it stays open and unsaved.

    With `headless` no window is shown and the file is saved. Ctrl-C ends the training early. Whatever happens, the
    best curve seen stays in the sheet. `progress` is told the steps done, the most steps and the RMSE.
    """
    path = Path(book)
    check_training(method, steps, seed)
    package = Package.open(path)
    template, keys, *_ = read_record(package)
    if template != "sigmoid-fit":
        raise InputError(f"{path}: live trains a sigmoid-fit workbook, but this is {template}. Make one with fit -o.")
    report = validated(Report, keys["report"], str(path)) if keys.get("report") else None
    model = report.model(bool(keys.get("log_x"))) if report else Model(bool(keys.get("log_x")))
    if report and len(report.curves) > 1:
        raise InputError(
            f"{path}: live trains one curve, but this report has {len(report.curves)}. Run fit --by again."
        )
    check_request(1, model, method, steps, seed)
    with open_live(path, package, app, headless) as opened:
        sheet = _FitSheet(opened, str(path), model)
        sheet.own_rmse(sheet.start)
        best, shown, done, interrupted = sheet.start, None, 0, False
        touched = False
        try:
            for done, found in _blocks(sheet, method, steps, seed, restart):
                if found is not sheet.start and found is not shown:
                    curve, shown, touched = as_stored(found), found, True
                    best = min(best, curve, key=sheet.sample.misfit)
                    sheet.show(curve)
                    sheet.own_rmse(curve)
                    time.sleep(0 if headless else FRAME_SECONDS)
                if progress:
                    progress(done, steps, sheet.rmse_of(found))
        except KeyboardInterrupt:
            interrupted = True
        finally:
            if touched:
                sheet.show(best)
        own = sheet.own_rmse(best)
        if report and best is not sheet.start:
            sheet.show_uncertainty(best, method)
        saved = best is not sheet.start and opened.finish()
    rows, before = best.coefficients.tolist(), sheet.rmse_of(sheet.start)
    return Trained(path, method, done, rows, best.baseline, before, sheet.rmse_of(best), own, interrupted, saved)
