"""formualizer: a native engine, fast enough to run on every build."""

from typing import Any

import formualizer

from excel_nn.basics.errors import InputError
from excel_nn.xlsx import Area, CellError, Package, Rows, Value

_ERROR_CODES = {
    "Div": "#DIV/0!",
    "Na": "#N/A",
    "Name": "#NAME?",
    "Null": "#NULL!",
    "Num": "#NUM!",
    "Ref": "#REF!",
    "Value": "#VALUE!",
}


def _value(raw: Any) -> Value:
    """Of anything but a finite number."""
    if type(raw) is float:
        return CellError("#NUM!", "it overflows")
    if isinstance(raw, dict):
        code = _ERROR_CODES.get(raw.get("kind", ""))
        return CellError(code) if code else CellError("#VALUE!", "formualizer gives up on it")
    return float(raw) if type(raw) is int else raw


def _lower(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    return "" if value is None else f"{value:.15g}" if type(value) is float else str(value).lower()


class FormualizerEngine:
    def open(self, package: Package) -> None:
        self._label = package.label
        settings = formualizer.EvaluationConfig()
        settings.enable_parallel = False  # Formulas that form a chain run slower on several threads.
        try:
            self._book = formualizer.Workbook.from_bytes(
                package.content, config=formualizer.WorkbookConfig(eval_config=settings)
            )
        except (OSError, ValueError, RuntimeError, formualizer.ExcelEvaluationError) as error:
            raise package.unreadable() from error
        # Its own LOWER knows only the Latin alphabet.
        self._book.register_function("LOWER", _lower, min_args=1, max_args=1, allow_override_builtin=True)
        self._book.set_temporal_egress("serial")
        if package.iterates:
            self._resume(package)

    def _resume(self, package: Package) -> None:
        """Start circular formulas from their stored values; left alone, they would start from zero."""
        formulas = []
        for sheet in package.sheets:
            stored = package.stored(package.extent(sheet))
            for (row, column), _ in package.formulas(sheet):
                formulas.append((sheet, row, column, self._book.get_formula(sheet, row, column) or ""))
                self._book.set_value(sheet, row, column, stored[row - 1][column - 1])
        self.calculate()
        for formula in formulas:
            self._book.set_formula(*formula)

    def set(self, area: Area, rows: Rows) -> None:
        self._book.set_values_batch(area.sheet, area.top, area.left, rows)

    def calculate(self) -> None:
        try:
            self._book.evaluate_all()
        except formualizer.ExcelEvaluationError as error:
            raise InputError(
                f"{self._label}: formualizer cannot calculate it ({error}). Try another engine."
            ) from error

    def read(self, area: Area) -> Rows:
        rows = self._book.sheet(area.sheet).get_values(formualizer.RangeAddress(*area))
        return [[raw if type(raw) is float and not raw - raw else _value(raw) for raw in row] for row in rows]

    def close(self) -> None:
        pass
