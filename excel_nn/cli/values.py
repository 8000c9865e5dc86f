"""Reading NAME=VALUE from the command line."""

import re
import tomllib
from typing import Any

from excel_nn import InputError


def assignments(texts: list[str] | None) -> list[tuple[str, Any]]:
    pairs = [text.partition("=") for text in texts or []]
    for name, sign, _ in pairs:
        if not sign or not name.strip():
            raise InputError(f"--set takes NAME=VALUE, such as --set threshold=1, not '{name}{sign}'.")
    return [(name.strip(), _value(text.strip())) for name, _, text in pairs]


def _value(text: str) -> Any:
    """A TOML value, a list without its brackets, or else plain text."""
    if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", text) and not re.fullmatch(r"[+-]?\d{1,15}", text):
        return float(text)
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for attempt in (text, f"[{text}]") if text else ():
        try:
            return tomllib.loads(f"value = {attempt}")["value"]
        except tomllib.TOMLDecodeError:
            continue
    if (number := _typed_number(text)) is not None:
        return number
    listed = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    if ("," in listed or listed != text) and not re.search(r"[][]", listed):
        return [_value(piece.strip()) for piece in listed.split(",")]
    return text


def _typed_number(text: str) -> float | None:
    """As a spreadsheet reads 50%, $1,200.50 or (3). Digits alone that are no TOML number are a code, such as 020."""
    from excel_nn.tables.numbers import readings

    is_one_number = re.search(r"\d", text) and not text.isdigit() and not text.startswith("'")
    return readings(text).get(".") if is_one_number else None
