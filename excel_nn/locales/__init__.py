"""The text of workbooks. English stands in the code; each other language is a gettext catalogue here."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from excel_nn.basics.errors import InputError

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


def spoken_language() -> str:
    return _language.get()


@cache
def _catalogue(language: str) -> dict[str, str]:
    from babel.messages.pofile import read_po

    with (FOLDER / f"{language}.po").open("rb") as file:
        return {str(message.id): str(message.string) for message in read_po(file) if message.string}


def language_code(name: str) -> str | None:
    """From a code, or from a language's name in any of the languages."""
    if (code := name.casefold().replace("kz", "kk")) in LANGUAGES:
        return code
    from babel import Locale

    spellings = ((code, Locale(reader).languages[code].casefold()) for code in LANGUAGES for reader in LANGUAGES)
    return next((code for code, spelled in spellings if len(name) > 2 and spelled[:3] == name.casefold()[:3]), None)


def _(english: str) -> str:
    """Translate into the language being spoken. A missing translation raises, so it cannot ship."""
    language = _language.get()
    if language == "en":
        return english
    if english not in _catalogue(language):
        raise InputError(f"{language}.po has no translation of {english!r}. Run python docs/update.py, and fill it in.")
    return _catalogue(language)[english]


def number(value: float) -> str:
    """A number as it is written in a sentence."""
    return f"{value:.10g}".upper().replace(".", _("0.5")[1])
