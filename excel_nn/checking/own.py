"""Checking a workbook of ours: against NumPy, against its formulas as built, and against its stored values."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from excel_nn.basics.errors import InputError
from excel_nn.checking import appearance
from excel_nn.checking.bench import Bench
from excel_nn.checking.change import Change
from excel_nn.checking.original import Original
from excel_nn.checking.report import Counts, Findings, counted, first_few, outcome_of
from excel_nn.checking.stored import Recalculation
from excel_nn.checking.suspects import Suspects, blamed
from excel_nn.checking.variation import Edits, as_built, attempts, bold_edits, mild_edits, slipped_edits
from excel_nn.engines import OpenBook, trust
from excel_nn.engines.usage import Demands, usage
from excel_nn.teaching.comparison import compare
from excel_nn.teaching.lesson import UNVOUCHED, Results, Within
from excel_nn.teaching.problems import Problem
from excel_nn.xlsx import Package, why_unevaluated
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.formula_text import Formula

_SEEDS_TRIED = 5
# A rewritten formula is tried on as many sets of inputs as so many evaluations allow.
_EVALUATIONS, _FEWEST_TRIALS, _MOST_TRIALS = 2_000_000, 20, 150
_MOST_EDGES_SOUGHT = 3
_CHAOS = "At this learning rate training is chaotic, so NumPy vouches only for its early steps."
_NO_BLUEPRINT = (
    "Format {} has no record of its formulas. Its named results were held to NumPy and all its formulas to their "
    "stored values; the other cells were not compared. To upgrade it: excel-nn build OLD.xlsx -o NEW.xlsx"
)


def is_exotic(change: Change) -> bool:
    """Whether it brings in a function that only a real application can be trusted with."""

    def beyond_headless(formula: Formula | float | None) -> set[str]:
        demands = usage(formula.shape).demands if isinstance(formula, Formula) else Demands()
        # An inexact lookup in the place of an exact one is a fault if any engine shows it.
        return set(demands.unmet_by(trust.FORMULAS)) - {trust.INEXACT_LOOKUP}

    return not beyond_headless(change.now) <= beyond_headless(change.was)


def _trials_for(formulas: int) -> int:
    return min(_MOST_TRIALS, max(_FEWEST_TRIALS, _EVALUATIONS // max(1, formulas)))


class OwnCheck:
    def __init__(self, package: Package, original: Original, engine: str, bench: Bench) -> None:
        self._package, self._original, self._engine, self._bench = package, original, engine, bench
        self._contents = Contents.of(package)
        self._trial_count = _trials_for(len(self._contents.formulas))
        is_knotted = original.changes and not original.iterates
        self._suspects = Suspects(original.changes, self._contents.dependencies.circular if is_knotted else set())
        self._notes = [
            f"Rows or columns were inserted inside {name}. NumPy was given only the cells that it was built with."
            for name in original.scattered
            if name in original.inputs
        ]
        if not original.differences:
            self._notes.append(_NO_BLUEPRINT.format(original.record.format))

    def findings(self) -> Findings:
        differences = self._original.differences
        if differences and differences.breaks:
            return Findings(differences.breaks, Counts(wrong=len(self._contents.formulas)))
        book = self._open(self._engine)
        fresh = book.values_at(self._contents.formulas)
        results = self._against_numpy(book, "the inputs in the file")
        if not results and self._change_mildly(book):
            changed = self._against_numpy(book, "changed inputs")
            results = [replace(each, message=f"on changed inputs, {each.message}") for each in changed]
        self._try_boldly(book)
        faults, changes = self._suspects.faults(), self._suspects.open
        if not faults and changes and any(each.kind == "result" for each in results):
            # Only in a circle can a formula be wrong and yet agree with the original at every moment.
            faults = {changes[0].cell: blamed(changes[0], results[0])} if self._package.iterates else {}
        if faults:
            wrong = self._contents.dependencies.downstream(faults) & self._contents.formulas.keys()
            counts = Counts(len(self._contents.formulas) - len(wrong), len(wrong))
            return Findings(first_few(list(faults.values())), counts, notes=self._notes)
        recalculation = Recalculation(self._package, self._engine, fresh, self._bench)
        findings = recalculation.findings(needs_stored=False)
        errors = recalculation.error_cells()
        # That a result behind an error cannot be evaluated is no further fault.
        spoiled = self._contents.dependencies.downstream(self._package.area(it.cell) for it in errors if it.cell)
        results = [it for it in results if it.kind != "unevaluated" or self._package.area(it.cell) not in spoiled]
        findings.problems = errors + list(map(self._with_formula, results)) + findings.problems
        # A stale value or a wrong result shows in the charts' copies too.
        if outcome_of(findings.problems) != "fail":
            findings.problems += appearance.faults(self._package, differences)
        findings.warnings = first_few(self._suspects.doubts()) + appearance.warnings(self._package, differences, fresh)
        findings.notes = self._notes + self._rewrites() + findings.notes
        return findings

    def _open(self, engine: str) -> OpenBook:
        book = self._bench.open(engine, self._package)
        book.scattered = self._original.scattered
        return book

    def _with_formula(self, problem: Problem) -> Problem:
        formula = self._contents.formulas.get(self._package.area(problem.cell)) if problem.cell else None
        return replace(problem, formula="=" + formula.text) if formula else problem

    def _against_numpy(self, book: OpenBook, inputs: str) -> list[Problem]:
        def watch(expected: Results) -> None:
            self._suspects.inspect(book, inputs)
            is_chaotic = any(isinstance(it, Within) and np.any(it.tolerance >= UNVOUCHED) for it in expected.values())
            if is_chaotic and "file" in inputs:
                self._notes.append(_CHAOS)

        self._suspects.inspect(book, inputs)
        return compare(self._original.reference, book, watch)

    def _change_mildly(self, book: OpenBook) -> bool:
        for seed in range(_SEEDS_TRIED):
            self._apply(book, mild_edits(self._original.inputs, seed))
            if book.values("inputs_ok") == [1]:
                return True
        self._notes.append("The workbook refused every set of changed inputs, so only its own were compared.")
        return False

    def _apply(self, book: OpenBook, edits: Edits) -> None:
        for name, values in edits.items():
            if name in self._package.names and book.size(name) == len(values):
                rule = self._original.inputs[name].rule if name in self._original.inputs else None
                book.set(name, list(map(rule.word_for, values)) if rule else values)

    def _try_boldly(self, book: OpenBook) -> None:
        if self._suspects.open and not any(map(is_exotic, self._suspects.open)):
            with suppress(InputError):
                quick = self._pruned() or (book if self._engine == "formualizer" else self._open("formualizer"))
                return self._run_trials(quick)
            book = self._open(self._engine)
        return self._run_trials(book)

    def _pruned(self) -> OpenBook | None:
        """A large workbook affords more trials without the formulas that have no bearing on the suspects."""
        names, suspects = self._package.names, self._suspects.open
        watched = [names[name] for name in ("inputs_ok", "practice_answers") if name in names]
        needed = self._contents.dependencies.upstream(
            watched + [area for change in suspects for area in (change.cell, *change.reads)]
        )
        if self._package.iterates or _trials_for(2 * len(needed)) <= self._trial_count:
            return None
        # Unlike formualizer, it drops a formula at no cost.
        book = self._open("formulas")
        for cell in self._contents.formulas.keys() - needed:
            book.engine.set(cell, [[None]])
        if any(map(why_unevaluated, book.values_at(change.cell for change in suspects).values())):
            return None
        self._trial_count = _trials_for(len(needed))
        return book

    def _run_trials(self, book: OpenBook) -> None:
        suspects, inputs, luck = self._suspects, self._original.inputs, np.random.default_rng(0)
        slips = islice(slipped_edits(inputs), 2 if all(change.cover != "none" for change in suspects.open) else None)
        edges = chain(self._at_their_edges(book), self._with_each_slip(book))
        for edits in chain(slips, edges, islice(bold_edits(inputs), self._trial_count)):
            if not suspects.open:
                break
            self._apply(book, edits)
            if "practice_answers" in self._package.names and "practice_blanks" not in edits:
                self._apply(book, {"practice_blanks": attempts(book.values("practice_answers"), luck)})
            suspects.inspect(book, "changed inputs", is_trial=True)

    def _at_their_edges(self, book: OpenBook) -> Iterator[Edits]:
        """A comparison may go wrong only where an input equals the very number that it is compared with."""
        inputs = self._original.inputs
        dials = {self._package.names.get(name): name for name, entry in inputs.items() if not entry.values.ndim}
        for change in self._suspects.open[:_MOST_EDGES_SOUGHT]:
            cells = {area for area in change.reads if area.size == 1}
            yield as_built(inputs)
            values = {value for value in book.values_at(cells).values() if isinstance(value, float)}
            for name in sorted(dials[cell] for cell in cells & dials.keys()):
                near = sorted({value + step for value in values for step in (-1, 0, 1)})
                yield from ({name: [value]} for value in near[:_FEWEST_TRIALS] if inputs[name].rule.admits(value))

    def _with_each_slip(self, book: OpenBook) -> Iterator[Edits]:
        """A verdict on a pupil's answer may go wrong only for the very number that a usual mistake gives."""
        blanks = (
            list(self._package.names["practice_blanks"].cells()) if "practice_blanks" in self._package.names else []
        )
        for change in self._suspects.open[:_MOST_EDGES_SOUGHT]:
            cells = {area for area in change.reads if area.size == 1}
            if judged := [index for index, blank in enumerate(blanks) if blank in cells]:
                yield as_built(self._original.inputs)
                yield {"practice_blanks": (answers := book.values("practice_answers"))}
                for value in sorted(it for it in set(book.values_at(cells).values()) if isinstance(it, float)):
                    yield {"practice_blanks": [*answers[: judged[-1]], value, *answers[judged[-1] + 1 :]]}

    def _rewrites(self) -> list[str]:
        cells = [str(change.cell) for change in self._suspects.open]
        listed = f"{', '.join(cells[:3])}{', …' * (len(cells) > 3)}"
        verdict = f"rewritten, but equivalent on {self._trial_count} sets of inputs"
        return [f"{counted(len(cells), 'formula')} {verdict}: {listed}."] * bool(cells)
