"""Building workbooks: draw, calculate, compare with NumPy, and only then write."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from excel_nn.basics.errors import InputError, VerificationError, unknown
from excel_nn.basics.files import PathLike, several, workbook_path, write_whole
from excel_nn.catalog import list_templates
from excel_nn.engines import start
from excel_nn.lessons import COMPILED, lesson_type
from excel_nn.locales import LANGUAGES
from excel_nn.making.specs import DataKeys, Source, Spec, recorded_lesson
from excel_nn.making.verifying import make
from excel_nn.tables import Selection, origin_of
from excel_nn.teaching.record import read_record
from excel_nn.xlsx import Package
from excel_nn.xlsx.seal import refuse_to_replace_work

ALL_LANGUAGES = "all"


@dataclass(frozen=True)
class Built:
    """`findings` holds the template's own figures, such as sigma; `data` says what was taken from a table.

    `not_carried` names what a workbook that was rebuilt had, and the new one lacks.
    """

    path: Path
    template: str
    lang: str
    formulas: int
    findings: dict[str, Any]
    data: Selection | None
    not_carried: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Rebuilding:
    old: Package
    template: str
    settings: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "_Rebuilding":
        if (template := read_record(old := Package.open(path)).template) == COMPILED:
            raise InputError(f"{path}: this workbook was compiled from a model. Compile that again.")
        return cls(old, template)

    def known_keys(self) -> list[str]:
        return list(lesson_type(self.template).model_fields)

    def settle(self, settings: Mapping[str, Any]) -> "_Rebuilding":
        if strangers := [key for key in settings if key not in self.known_keys()]:
            raise InputError(f"{self.old.label}: {unknown('key', strangers[0], self.known_keys())}")
        recorded_lesson(read_record(self.old), self.old.label, settings)
        return replace(self, settings=settings)


def build(source: PathLike, output: PathLike = ".", *, force: bool = False, **settings: Any) -> Built:
    """Build one workbook from a template's name, a TOML file, or a workbook that excel-nn built before.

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
    chosen: list[Source | _Rebuilding] = [
        _Rebuilding.read(Path(source))
        if re.fullmatch(r"\.xls[xm]", Path(source).suffix.lower())
        else Source.read(source)
        for source in several(sources) or list(list_templates())
    ]
    jobs = _plan(chosen, Path(output), settings, classes_only=not several(sources))
    for path, spec in jobs.items():
        if isinstance(spec, Spec) and spec.data:
            refuse_to_replace_data(path, spec.data)
        if not force:
            refuse_to_replace_work(path)
    return [write_verified(spec, path) for path, spec in jobs.items()]


def refuse_to_replace_data(path: Path, data: Path) -> None:
    if path.exists() and path.samefile(data):
        raise InputError(f"{path}: this is the data file itself. Choose another name with -o.")


def _plan(
    sources: list[Source | _Rebuilding], output: Path, given: Mapping[str, Any], classes_only: bool
) -> dict[Path, Spec | _Rebuilding]:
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
    jobs: dict[Path, Spec | _Rebuilding] = {}
    for folder, variant in variants.items():
        for source in sources:
            stem = Path(source.old.label).stem if isinstance(source, _Rebuilding) else source.template
            path = workbook_path(output, Path(folder, f"{stem}.xlsx"))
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


def write_verified(job: Spec | _Rebuilding, path: Path) -> Built:
    try:
        with start("formualizer") as engine:
            if isinstance(job, Spec):
                made, lost, selection = make(job.template, job.lesson, engine, job.edits), list[str](), job.selection
            else:
                from excel_nn.api.rebuilding import rebuilt

                (made, lost), selection = rebuilt(job.old, job.settings, engine), None
    except VerificationError as error:
        raise VerificationError(f"{path} was not written, because {error}") from error
    write_whole(path, made.package.zip())
    return Built(path, job.template, made.reference.lesson.lang, made.formulas, made.findings, selection, lost)
