"""Recalculated values against the values that an application stored in the file.

A cell that differs is evaluated once more, on the stored values of the cells that it reads. If that gives its own
stored value, the difference came from further up. Otherwise it starts here, and other engines are asked.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress

from excel_nn.basics.errors import InputError
from excel_nn.checking.bench import Bench
from excel_nn.checking.report import Counts, Findings, counted, first_few
from excel_nn.engines import APPLICATIONS
from excel_nn.engines.demands import Operands, is_answer
from excel_nn.engines.panel import has_libreoffice
from excel_nn.engines.trust import LIBREOFFICE
from excel_nn.teaching.problems import Problem, shown
from excel_nn.xlsx import Area, CellError, Package, Value, why_unevaluated
from excel_nn.xlsx.closeness import same
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.dependencies import CellSet
from excel_nn.xlsx.formula_text import functions_in
from excel_nn.xlsx.isolation import is_volatile, reaches_outside

Values = Mapping[Area, Value]
_LINKED = "it links to something outside the file, and links are not followed"
_MOST_OPERANDS = 1000
# Iteration stops when a step is small, which may be several such steps short of the end.
_ITERATION_SLACK = 100


class Recalculation:
    """`fresh` has the value that `engine` gave for each formula."""

    def __init__(self, package: Package, engine: str, fresh: Values, bench: Bench) -> None:
        self._package, self._engine, self._fresh, self._bench = package, engine, fresh, bench
        self._contents = contents = Contents.of(package)
        self._linked = [cell for cell, each in contents.formulas.items() if reaches_outside(each.shape)]
        self._behind_links = self._downstream(self._linked)
        volatile = self._downstream([cell for cell, each in contents.formulas.items() if is_volatile(each.shape)])
        self.volatile = volatile - self._behind_links
        self._iterated = self._downstream(list(contents.dependencies.circular)) if package.iterates else set()
        self._operands = Operands(contents.values, package.has_unusual_settings)
        self._confirmed: dict[Area, str] = {}

    def _downstream(self, cells: list[Area]) -> set[Area]:
        return self._contents.dependencies.downstream(cells) if cells else set()

    def findings(self, needs_stored: bool) -> Findings:
        """Unless it `needs_stored`, a formula with no stored value has only to be evaluated."""
        formulas, stored = self._contents.formulas, self._contents.values
        judged = [cell for cell in formulas if cell not in self.volatile and cell not in self._behind_links]
        unstored = [cell for cell in judged if cell not in stored]
        differing = {cell for cell in judged if cell in stored and not same(self._fresh[cell], stored[cell])}
        causes = {cell: self._unevaluated(cell, _LINKED) for cell in self._linked}
        causes |= self._judge(differing) if differing else {}
        notes = [
            f"{counted(count, 'cell')} that {self._engine} could not match, {engine} did."
            for engine, count in Counter(self._confirmed.values()).items()
        ]
        open_cells = differing - self._confirmed.keys()
        wrong = open_cells & self._downstream([cell for cell, each in causes.items() if each.kind == "stale"])
        unevaluated = (open_cells & self._downstream(list(causes))) - wrong | self._behind_links
        problems = [
            each
            for kind in ("stale", "unevaluated")
            for each in first_few([problem for problem in causes.values() if problem.kind == kind])
        ]
        absent = f"no value is stored for {counted(len(unstored), 'formula')}"
        if unstored and needs_stored:
            advice = "so there is nothing to compare with. Save the workbook from Excel or LibreOffice"
            problems.append(Problem(str(unstored[0]), f"{absent}, {advice}", "unevaluated"))
            unevaluated.update(unstored)
        elif unstored:
            notes.append(f"{absent.capitalize()}; previewers and Protected View will show none.")
            unknown = [cell for cell in unstored if why_unevaluated(self._fresh[cell])]
            for engine in self._other_engines() if unknown else ():
                with suppress(InputError):
                    values = self._bench.open(engine, self._package).values_at(unknown) if unknown else {}
                    unknown = [cell for cell in unknown if isinstance(values[cell], CellError)]
            problems += [self._unevaluated(cell) for cell in unknown[:1]]
            unevaluated.update(unknown)
        right = len(formulas) - len(wrong) - len(unevaluated) - len(self.volatile)
        return Findings(problems, Counts(right, len(wrong), len(unevaluated), len(self.volatile)), notes=notes)

    def _judge(self, differing: set[Area]) -> dict[Area, Problem]:
        """The cells at which a difference starts, in dependency order."""
        from excel_nn.engines.formulas.engine import Calculator

        formulas, stored = self._contents.formulas, self._contents.values
        calculator = Calculator(stored.get)
        opinions: dict[Area, dict[str, Value]] = {}
        for cell in (cell for cell in self._contents.dependencies.order if cell in differing):
            opinion = {self._engine: self._fresh[cell]}
            if self._engine in APPLICATIONS and not is_answer(self._fresh[cell]):
                opinions[cell] = opinion
                continue
            is_circular = cell in self._contents.dependencies.circular and not self._package.iterates
            own = self._fresh[cell] if is_circular else calculator.evaluate(cell, formulas[cell])
            if not self._matches(cell, own):
                opinions[cell] = opinion | {"formulas": own}
        for engine in self._other_engines():
            if opinions:
                self._ask(engine, differing, opinions)
        return {cell: self._verdict(cell, opinion) for cell, opinion in opinions.items()}

    def _matches(self, cell: Area, value: Value) -> bool:
        stored = self._contents.values
        if cell in self._iterated and isinstance(value, float) and isinstance(earlier := stored[cell], float):
            return abs(value - earlier) <= _ITERATION_SLACK * self._package.iteration_step
        reads = (area for area in self._contents.formulas[cell].reads if area.size <= _MOST_OPERANDS)
        return same(value, stored[cell], (stored.get(each) for area in reads for each in area.cells()))

    def _other_engines(self) -> Iterator[str]:
        if self._engine not in ("formualizer", "excel"):
            yield "formualizer"
        if self._engine not in APPLICATIONS and has_libreoffice():
            yield "libreoffice"

    def _ask(self, engine: str, differing: set[Area], opinions: dict[Area, dict[str, Value]]) -> None:
        # An application that cannot evaluate a cell shows an error in it, whatever other engines can do.
        asked = [cell for cell in differing if self._engine not in APPLICATIONS or is_answer(self._fresh[cell])]
        with suppress(InputError):
            for cell, value in self._bench.open(engine, self._package).values_at(asked).items():
                if self._matches(cell, value) and (is_answer(value) or engine in APPLICATIONS):
                    self._confirmed.setdefault(cell, engine)
                    opinions.pop(cell, None)
                elif cell in opinions:
                    opinions[cell][engine] = value

    def _verdict(self, cell: Area, opinion: dict[str, Value]) -> Problem:
        """To blame the workbook it takes Excel itself, or two engines that agree, with every one that is trusted."""
        formula, stored = self._contents.formulas[cell], self._contents.values[cell]
        answers = {engine: value for engine, value in opinion.items() if is_answer(value)}
        judge = next((engine for engine in (*APPLICATIONS, *answers) if engine in answers), None)
        if judge is None or (self._engine in APPLICATIONS and self._engine not in answers):
            return self._unevaluated(cell, why_unevaluated(opinion.get("formulas")))
        value = answers[judge]
        agreeing = [engine for engine, other in answers.items() if same(other, value)]
        says = (
            f"{shown(stored)} is stored, but {' and '.join(agreeing)} give{'s' * (len(agreeing) == 1)} {shown(value)}"
        )
        demands = self._operands.demands(formula)
        trusted = [engine for engine in answers if not demands.unmet_by(engine)]
        # Engines part from Excel at the edges of a function's range, where one side gives an error.
        is_at_an_edge = CellError in (type(value), type(stored)) and bool(
            functions_in(formula.shape) - {"IF", "SUM"} or "^" in formula.shape
        )
        is_unsettled = cell in self._contents.dependencies.circular and not self._package.iterates
        is_shown = len(agreeing) > 1 and trusted and set(trusted) <= set(agreeing) and not is_at_an_edge
        if not is_unsettled and (judge == "excel" or is_shown):
            return Problem(str(cell), f"stale value: {says}", "stale", "=" + formula.text, value, stored)
        doubt = "no other engine confirms that"
        if not trusted or is_at_an_edge:
            doubt = f"Excel may differ on {next(iter(demands.unmet_by(judge)), 'arguments that give an error')}"
        if not has_libreoffice() and not demands.unmet_by(LIBREOFFICE):
            doubt = "install LibreOffice to settle it"
        return self._unevaluated(cell, f"{says}; {doubt}")

    def _unevaluated(self, cell: Area, reason: str = "") -> Problem:
        value = self._fresh[cell]
        reason = reason or why_unevaluated(value) or f"{self._engine} gives {shown(value)}"
        text = "=" + self._contents.formulas[cell].text
        return Problem(str(cell), f"could not evaluate: {reason}", "unevaluated", text)

    def error_cells(self) -> list[Problem]:
        """Where errors start. One that an engine gives where a value is stored has been judged already."""
        formulas, stored = self._contents.formulas, self._contents.values
        values = ((cell, stored.get(cell, fresh)) for cell, fresh in self._fresh.items())
        found = {cell: value for cell, value in values if isinstance(value, CellError) and not value.reason}
        errors = CellSet(found)
        order = [cell for cell in self._contents.dependencies.order if cell in found] if found else []
        starts = [cell for cell in order if not errors.first_in(formulas[cell].needs)] or order[:1]
        return first_few(
            [
                Problem(
                    str(cell), f"shows the error {found[cell]}", "error", "=" + formulas[cell].text, None, found[cell]
                )
                for cell in starts
            ]
        )
