"""Choosing features and class labels from a table, and saying what was left out."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from excel_nn.basics.errors import InputError
from excel_nn.tables.numbers import is_blank, mostly_numbers, readings, sampled
from excel_nn.tables.restating import restates
from excel_nn.tables.selection import GROUPING, ID_NAME, IDENTIFIER, NUMBERING_NAME, RESTATES, Label, Selection, unfit
from excel_nn.tables.sources import entry_text
from excel_nn.tables.table import Column, Table
from excel_nn.tables.ties import Ties

# A longer run of 1, 2, 3 ... is a row number whatever it is called.
_LONGEST_REAL_COUNT = 20


@dataclass(frozen=True)
class Labelled:
    samples: list[list[float]]
    labels: list[Label]
    selection: Selection
    ties: Ties


def distinct_labels(labels: Iterable[Label]) -> list[Label]:
    """The classes in the order of their numbers."""
    return sorted(set(labels), key=lambda it: (it.casefold(), 0, it) if isinstance(it, str) else ("", it, ""))


def choose_columns(
    table: Table, target: str, features: Sequence[str], passed_over: Callable[[Column, bool], str]
) -> tuple[Column, list[Column], dict[Column, str]]:
    """The target, the features, and why others were left out. `passed_over` is also told if a column is the first."""
    named = list(dict.fromkeys(table.column(name) for name in features))
    goal = table.column(target) if target else _last_in_use(table.columns)
    if goal in named:
        raise InputError(f"{table.path}: '{goal.name}' is both a feature and the target. Set --target.")
    others = [column for column in table.columns if column is not goal]
    reasons = {} if named else {column: why for column in others if (why := passed_over(column, column is others[0]))}
    if table.hints.group and (group := table.column(table.hints.group)) not in named:
        if group is goal:
            raise InputError(f"{table.path}: '{goal.name}' is both the group and the target. Set --target.")
        reasons[group] = GROUPING
    if not (chosen := named or [column for column in others if column not in reasons]):
        raise InputError(
            f"{table.path}: there is no column of measurements beside the target '{goal.name}'. "
            "Name the columns with --target and --features."
        )
    return goal, chosen, reasons


def restatements(columns: dict[Column, list[Any]], goal: Column, targets: list[Any], ties: Ties) -> dict[Column, str]:
    """The columns that restate the target; but none if that leaves nothing to learn from."""
    # A total that only grows does rise with the year, which is known beforehand all the same.
    clock = ties.chronology and ties.chronology.column
    found = {
        column: RESTATES
        for column, values in columns.items()
        if column is not clock and restates(values, targets, goal.name.casefold() in column.name.casefold())
    }
    return found if len(found) < len(columns) else {}


def labelled(table: Table, target: str = "", features: Sequence[str] = ()) -> Labelled:
    """By default the target is the last column, and the features are all other columns of measurements."""
    classes, chosen, reasons = choose_columns(table, target, features, no_feature)
    complete = [
        row
        for row, is_missing in enumerate(missing_labels(classes))
        if not is_missing and not any(column.gaps[row] for column in chosen)
    ]
    values = {column: table.numbers(column, complete) for column in chosen}
    labels = labels_of([entry_text(classes.entries[row]) for row in complete])
    found = distinct_labels(labels)
    # Values that seldom repeat are measurements or names. A small table may still insist.
    if len(found) < 2 or (len(found) > (10 if target else 2) and 2 * len(found) > len(labels)):
        raise InputError(
            f"{table.path}: column '{classes.name}' has {len(found)} different value(s) in {len(labels)} complete "
            "row(s), so it does not sort them into classes. Name the column of classes with --target."
        )
    ties = Ties.of(table, complete, classes, labels, chosen)
    if not features:
        # Classes that are numbered are no quantity.
        reasons |= restatements(values, classes, list(map(str, labels)), ties)
    chosen = [column for column in chosen if column not in reasons]
    samples = [list(row) for row in zip(*(values[column] for column in chosen), strict=True)]
    return Labelled(samples, labels, ties.told(Selection.of(table, complete, classes, chosen, reasons, found)), ties)


def missing_labels(column: Column) -> list[bool]:
    # Among codes such as EU and AS, NA is North America.
    are_codes = all(re.fullmatch("([A-Z]{2})?", entry_text(label)) for label in column.entries)
    return [label == "" if are_codes else is_blank(label) for label in column.entries]


def _last_in_use(columns: list[Column]) -> Column:
    """A column of remarks, occasional or all alike, may stand to the right of the classes."""
    in_use = [
        column
        for column in columns
        if 2 * column.entries.count("") <= len(column.entries) and len(set(column.entries)) > 1
    ]
    # If the column before it holds numbers, the sparse one is more likely the classes, with gaps.
    return in_use[-1] if in_use and not mostly_numbers(in_use[-1].entries) else columns[-1]


def no_feature(column: Column, is_first: bool) -> str:
    why = unfit(column, is_first and (len(column.entries) > _LONGEST_REAL_COUNT or not column.has_header))
    return why or (IDENTIFIER if ID_NAME.fullmatch(column.name) or _holds_references(column) else "")


def mixes_codes_with_numbers(column: Column) -> bool:
    """As 24836 and B-5 do, or 3 and 4+. A slip such as 12O0 is rarer, and a quantity has fractions or signs."""
    if column.plain:
        return False
    texts = [entry_text(entry) for entry in sampled(column.present)]
    codes = [text for text in texts if not readings(text)]
    is_whole = all(text.isdigit() for text in texts if readings(text))
    if NUMBERING_NAME.fullmatch(column.name):
        return is_whole and bool(codes)
    return is_whole and sum(bool(re.search(r"\d", text)) for text in codes) >= max(2, len(texts) / 20)


def _holds_references(column: Column) -> bool:
    if not mixes_codes_with_numbers(column):
        return False
    codes = [entry for entry in sampled(column.present) if not readings(entry)]
    return 2 * len(set(column.present)) > len(column.present) and 2 * len(set(codes)) > len(codes)


def labels_of(texts: list[str]) -> list[Label]:
    """Numbers stay numbers. Spellings that differ only in case become the commonest of them."""
    if all(re.fullmatch(r"-?(0|[1-9]\d{0,14})([.,]0{1,2})?", text, re.ASCII) for text in texts):
        return [int(re.split("[.,]", text)[0]) for text in texts]
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        spellings[text.casefold()][text] += 1
    commonest = {key: counts.most_common(1)[0][0] for key, counts in spellings.items()}
    return [commonest[text.casefold()] for text in texts]
