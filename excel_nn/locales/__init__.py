"""The text of workbooks. English stands in the code; each other language is a gettext catalogue here."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent
LANGUAGES = ("en", *sorted(path.stem for path in FOLDER.glob("*.po")))

_language = ContextVar("language", default="en")


@contextmanager
def speaking(language: str) -> Iterator[None]:
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


@cache
def _catalogue(language: str) -> dict[str, str]:
    from babel.messages.pofile import read_po

    with (FOLDER / f"{language}.po").open("rb") as file:
        return {str(message.id): str(message.string) for message in read_po(file) if message.string}


def _(english: str) -> str:
    """Translate into the language being spoken. A missing translation raises, so it cannot ship."""
    language = _language.get()
    return english if language == "en" else _catalogue(language)[english]


def number(value: float) -> str:
    """A number as it is written in a sentence."""
    return f"{value:.10g}".upper().replace(".", _("0.5")[1])
