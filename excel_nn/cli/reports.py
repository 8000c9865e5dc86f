"""What the commands print, for people and as JSON."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from typer import echo

from excel_nn.basics.errors import printable
from excel_nn.cli.score_reports import score_lines

if TYPE_CHECKING:
    from excel_nn import Built, Checked
    from excel_nn.tables import Selection

FINE, CHECK_FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130
_MOST_LISTED = 20
_TOLD_IN_WORDS = ("advice", "scores", "held_out_", "baseline_", "leave_one_out_")


def show_json(document: object) -> None:
    echo(json.dumps(document, indent=2, default=str))


def listed(items: Sequence[object]) -> str:
    more = f" and {len(items) - _MOST_LISTED} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(map(str, items[:_MOST_LISTED])) + more


def show_templates(templates: dict[str, str], as_json: bool) -> None:
    if as_json:
        show_json(templates)
        return
    for name, description in templates.items():
        echo(f"{name:{max(map(len, templates))}}  {description}")


def show_built(built: list[Built], as_json: bool, reference: str = "NumPy") -> None:
    if as_json:
        show_json({"workbooks": [asdict(each) for each in built]})
        return
    for each in built:
        echo(f"Wrote {each.path}: {each.formulas:,} formulas, which agree with {reference}.")
        if each.data:
            _show_selection(each.data)
        for lost in each.not_carried:
            echo(printable(f"  Not carried over: {lost}"))
        scores = each.findings.get("scores")
        figures = {name: value for name, value in each.findings.items() if not name.startswith(_TOLD_IN_WORDS)}
        for name, value in figures.items():
            label = name.replace("_", " ").capitalize().replace("Rmse", "RMSE").replace("rmse", "RMSE")
            style = ".1%" if "accuracy" in name else "," if isinstance(value, int) else "g"
            shown = "did not converge" if value is None else format(value, style)
            echo(f"  {label}: {shown}")
        for line in score_lines(scores, each.data) if scores else ():
            echo(f"  {line}")
        for advice in each.findings.get("advice", ()):
            echo(f"  {advice}")


def _show_selection(data: Selection) -> None:
    show_rows_used(data)
    echo(f"  Features: {listed(data.features)}")
    echo(
        f"  Target: {data.target}" + f", with {len(data.classes)} classes: {listed(data.classes)}" * bool(data.classes)
    )
    show_left_out(data)


def show_rows_used(data: Selection) -> None:
    echo(f"  Used {data.rows:,} rows" + (f" of sheet '{data.sheet}'" if data.sheet else ""))


def show_left_out(data: Selection) -> None:
    place = "row" if data.sheet else "line"
    if count := len(data.rows_left_out):
        rows, places = ("row", place) if count == 1 else ("rows", f"{place}s")
        echo(f"  Left out {count:,} {rows} with missing values: {places} {listed(data.rows_left_out)}")
    if data.lines_skipped:
        echo(f"  Skipped as a title, units, total or repeated header: {place} {listed(data.lines_skipped)}")
    for name, reason in data.columns_left_out.items():
        echo(f"  Left out column '{name}': {reason}")


def _readable(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_readable, value))}]"
    return f"{value:.10g}" if isinstance(value, float) else "" if value is None else str(value)


def show_results(results: dict[str, Any], as_json: bool) -> None:
    if as_json:
        show_json(results)
        return
    for name, value in results.items():
        echo(f"{name} = {_readable(value)}")


def show_checked(checked: list[Checked], as_json: bool) -> None:
    from excel_nn.checking.summary import in_words

    for each in checked:
        if each.error:
            echo(f"Error: {each.error}", err=True)
        elif not as_json:
            echo(in_words(each))
    if as_json:
        show_json({"passed": exit_status(checked) == FINE, "workbooks": list(map(_check_document, checked))})
    elif len(checked) > 1:
        outcomes = Counter[str](each.outcome for each in checked)
        words = {"pass": "passed", "fail": "failed", "undecided": "undecided", "error": "could not be checked"}
        echo(", ".join(f"{outcomes[outcome]} {word}" for outcome, word in words.items() if outcomes[outcome]) + ".")


def _check_document(checked: Checked) -> dict[str, Any]:
    return vars(checked) | {
        "passed": checked.passed,
        "outcome": checked.outcome,
        "mathematics_checked": checked.mathematics_checked,
        "problems": {engine: list(map(vars, found)) for engine, found in checked.problems.items()},
        "counts": {engine: vars(counts) for engine, counts in checked.counts.items()},
        "warnings": list(map(vars, checked.warnings)),
    }


def exit_status(checked: list[Checked]) -> int:
    return max(BAD_INPUT if each.error else FINE if each.passed else CHECK_FAILED for each in checked)
