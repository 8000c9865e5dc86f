"""The errors that the product reports to its users."""

import re
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """A file, setting or request cannot be used. The message says which and what to do."""


class VerificationError(Exception):
    """A workbook's formulas disagree with the NumPy model, so it was not written."""


def closed_during_training(path: object) -> InputError:
    return InputError(f"{path}: the workbook was closed during training.")


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that there is no such name, and offer the nearest one or else all of them."""
    choices = {choice.casefold(): choice for choice in known}
    if nearest := get_close_matches(name.casefold(), choices, n=1, cutoff=0.7):
        return f"no {kind} '{name}'. Did you mean '{choices[nearest[0]]}'?"
    return f"no {kind} '{name}'. Choose from: {', '.join(choices.values()) or '(none)'}."


def printable(text: str) -> str:
    """For a message about a file, whose name or cells may hold what no console or XML can."""
    return re.sub(r"[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]", "?", text)
