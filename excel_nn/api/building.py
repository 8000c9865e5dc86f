"""Building workbooks: draw, calculate, compare with NumPy, and only then write."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from excel_nn.basics.errors import InputError, VerificationError
from excel_nn.basics.files import PathLike, several, workbook_path, write_whole
from excel_nn.basics.memory import collector_paused
from excel_nn.catalog import list_templates
from excel_nn.engines import OpenBook, start
from excel_nn.lessons import lesson_type
from excel_nn.lessons.assembly import assemble
from excel_nn.lessons.specs import DataKeys, Source, Spec
from excel_nn.locales import LANGUAGES, speaking
from excel_nn.sheet.writing import write
from excel_nn.tables import Selection, origin_of
from excel_nn.teaching.comparison import compare
from excel_nn.teaching.page import MATCHES
from excel_nn.xlsx.seal import refuse_to_replace_work, seal

ALL_LANGUAGES = "all"


@dataclass(frozen=True)
class Built:
    """`findings` holds the template's own figures, such as sigma; `data` says what was taken from a table."""

    path: Path
    template: str
    lang: str
    formulas: int
    findings: dict[str, Any]
    data: Selection | None


def build(source: PathLike, output: PathLike = ".", *, force: bool = False, **settings: Any) -> Built:
    """Build one workbook from a template's name or a TOML file.

    `output` is a file if it ends in .xlsx, else a folder. `settings` are keys of the TOML file,
    among them `lang`, `data`, `target` and `features`.
    """
    if settings.get("lang") == ALL_LANGUAGES:
        raise InputError("build makes one workbook; use build_all for every language.")
    return build_all([source], output, force=force, **settings)[0]


def build_all(
    sources: Sequence[PathLike] | PathLike = (), output: PathLike = ".", *, force: bool = False, **settings: Any
) -> list[Built]:
    """Build several workbooks; with no sources, every template. `lang="all"` gives a folder per language.

    A setting goes to each template that has its key. Nothing is written until all specs have passed.
    """
    chosen = [Source.read(source) for source in several(sources) or list(list_templates())]
    jobs = _plan(chosen, Path(output), settings, classes_only=not several(sources))
    for path, spec in jobs.items():
        if spec.data:
            refuse_to_replace_data(path, spec.data)
        if not force:
            refuse_to_replace_work(path)
    return [_build(spec, path) for path, spec in jobs.items()]


def refuse_to_replace_data(path: Path, data: Path) -> None:
    if path.exists() and path.samefile(data):
        raise InputError(f"{path}: this is the data file itself. Choose another name with -o.")


def _plan(sources: list[Source], output: Path, given: Mapping[str, Any], classes_only: bool) -> dict[Path, Spec]:
    """One table cannot suit every template, so unless templates are named it goes to the two simple classifiers."""
    settings = {
        key: _plain(origin_of(value) if key == "data" and not isinstance(value, str) else value)
        for key, value in given.items()
        if value is not None
    }
    variants: dict[str, dict[str, Any]] = {"": settings}
    if settings.get("lang") == ALL_LANGUAGES:
        variants = {language: settings | {"lang": language} for language in LANGUAGES}
    if output.suffix.lower() == ".xlsx" and len(sources) * len(variants) > 1:
        raise InputError(f"{output}: several workbooks need a folder. Name one template and language, or a folder.")
    # A key that no template has goes to the first, which will refuse it by name.
    shared_out = {key for source in sources for key in source.known_keys()}
    jobs: dict[Path, Spec] = {}
    for folder, variant in variants.items():
        for source in sources:
            path = workbook_path(output, Path(folder, f"{source.template}.xlsx"))
            if path in jobs:
                raise InputError(f"{path}: two of the specs would be written here. Build them one by one, with -o.")
            own = {key: value for key, value in variant.items() if key in source.known_keys() or key not in shared_out}
            if classes_only and not lesson_type(source.template).takes_any_table:
                own = {key: value for key, value in own.items() if key not in DataKeys.model_fields}
            jobs[path] = source.settle(own)
    return jobs


def _plain(value: Any) -> Any:
    """Paths and NumPy values, as TOML would give them."""
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value.tolist() if hasattr(value, "tolist") else value


@collector_paused()
def _build(spec: Spec, path: Path) -> Built:
    lesson = spec.lesson
    with speaking(lesson.lang):
        drawn, expected = assemble(spec.template, lesson)
        written = write(drawn)
    with start("formualizer") as engine:
        book = OpenBook(engine, written.package)
        # Taken first: comparing may step a circular workbook on.
        (finished, errors), status = written.calculated(book.read), book.values("self_check_code")
        problems = [*compare(lesson, drawn, book), *errors]
    if problems or status != [MATCHES]:
        reason = problems[0] if problems else "its self-check fails"
        raise VerificationError(f"{path} was not written, because its formulas disagree with NumPy. {reason}.")
    write_whole(path, seal(finished).zip())
    return Built(path, spec.template, lesson.lang, written.formulas, lesson.findings(expected), spec.selection)
