"""From a template, a user's TOML file, settings and a table to a validated lesson."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, InstanceOf, ValidationError

from excel_nn.basics.errors import InputError, unknown
from excel_nn.basics.files import PathLike, read_text
from excel_nn.basics.memory import collector_paused
from excel_nn.catalog import list_templates, template_defaults, template_name
from excel_nn.lessons import COMPILED, lesson_type
from excel_nn.tables import Frame, Hints, Limits, Selection, origin_of, read_table
from excel_nn.teaching.lesson import FromTable, Lesson, Practised
from excel_nn.teaching.record import Record

AUTO = "auto"
_OF_SOME_TEMPLATES = ("group", "categories")
_BACKSLASH_HINT = "Write a Windows path in single quotes, as in 'data\\table.csv', or with / for each \\."

Model = TypeVar("Model", bound=BaseModel)


class DataKeys(BaseModel):
    """Where a user's table is and how to read it. None of this goes into the workbook."""

    data: str | InstanceOf[Frame] = ""
    target: str | int = ""
    features: list[str | int] | str = []
    sheet: str | int = ""
    decimal: Literal["auto", "point", "comma"] = "auto"
    header: bool | None = None
    dates: Literal["auto", "day-first", "month-first"] = "auto"
    encoding: str = ""
    group: str | int = ""
    categories: list[str | int] | str | int = []

    @collector_paused()
    def read(self, kind: type[Lesson]) -> FromTable:
        assert kind.limits
        codes = list(map(str, self.categories)) if isinstance(self.categories, list) else str(self.categories)
        hints = Hints(str(self.sheet), self.decimal, self.header, self.dates, self.encoding, str(self.group), codes)
        limits = Limits(kind.limits.rows, advice=kind.limits.advice) if self.features else kind.limits
        table = read_table(origin_of(self.data), limits, hints)
        features = table.split_names(self.features) if isinstance(self.features, str) else self.features
        return kind.from_table(table, str(self.target), [str(name) for name in features])


@dataclass(frozen=True)
class Spec:
    template: str
    lesson: Lesson
    selection: Selection | None
    data: Path | None
    edits: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Source:
    """A template, with the keys of the user's file if there is one."""

    label: str
    template: str
    keys: dict[str, Any]

    @classmethod
    def read(cls, source: PathLike) -> "Source":
        path = Path(source)
        if path.suffix.lower() != ".toml":
            return cls(template_name(str(source)), template_name(str(source)), {})
        keys = _read_toml(path)
        if not isinstance(template := keys.pop("template", None), str):
            raise InputError(
                f'{path}: template: add a line such as template = "rbf". Choose from: {", ".join(list_templates())}.'
            )
        if keys.get("data") and isinstance(keys["data"], str):
            if re.search(r"[\b\t\n\f\r]", keys["data"]):
                raise InputError(f"{path}: data: in double quotes, \\t, \\n and the like are codes. {_BACKSLASH_HINT}")
            keys["data"] = str(path.parent / keys["data"])
        return cls(str(path), template_name(template), keys)

    def known_keys(self) -> list[str]:
        kind = lesson_type(self.template)
        of_tables = [key for key in DataKeys.model_fields if key not in _OF_SOME_TEMPLATES or key in kind.table_keys]
        return [*kind.model_fields, *(of_tables if kind.limits else ())]

    def settle(self, settings: Mapping[str, Any]) -> Spec:
        """Settings win over the user's file, which wins over the template's."""
        kind = lesson_type(self.template)
        defaults = template_defaults(self.template)
        for key in self.keys | dict(settings):
            if key == "data" and not kind.limits:
                raise InputError(f"{self.label}: data: the {self.template} template takes no data file.")
            if key not in self.known_keys():
                raise InputError(f"{self.label}: {unknown('key', key, self.known_keys())}")
        # A key that `new` wrote and nobody touched is not the user's choice.
        chosen = {key: value for key, value in self.keys.items() if value != defaults.get(key)} | dict(settings)
        chosen = {key: value for key, value in chosen.items() if value != AUTO or defaults.get(key) != AUTO}
        keys = {key: value for key, value in defaults.items() if value != AUTO} | chosen
        where = validated(DataKeys, {key: keys.pop(key) for key in DataKeys.model_fields if key in keys}, self.label)
        if not where.data:
            if stray := [key for key in DataKeys.model_fields if chosen.get(key)]:
                raise InputError(f"{self.label}: {stray[0]}: this needs a table. Give one with --data.")
            return Spec(self.template, validated(kind, keys, self.label), None, None)
        data = where.read(kind)
        if clash := [key for key in data.filled if key in chosen]:
            raise InputError(
                f"{self.label}: {clash[0]}: the table in {where.data} supplies this. Give only one of them."
            )
        # Whoever brings a table wants a model, not exercises.
        automatic = data.automatic | ({"practice": False} if issubclass(kind, Practised) else {})
        keys |= data.filled | {key: value for key, value in automatic.items() if key not in chosen}
        lesson = validated(kind, keys, f"{self.label} on {where.data}")
        return Spec(self.template, lesson, data.selection, Path(where.data) if isinstance(where.data, str) else None)


def _read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        faulty = text.split("\n")[int(line[1]) - 1] if line else text.rstrip().rpartition("\n")[2]
        hint = f"\n{_BACKSLASH_HINT}" if "\\" in faulty else ""
        raise InputError(f"{path}: this is not valid TOML: {error}.{hint}") from error


def recorded_lesson(record: Record, label: str, settings: Mapping[str, Any] = {}) -> Lesson:
    """A key that the lesson has lost since is dropped, and one that it now needs is taken from its template."""
    if record.template == COMPILED:
        return validated(lesson_type(COMPILED), record.keys, f"{label}, hidden sheet 'excel-nn'")
    if record.template not in list_templates():
        raise InputError(f"{label}: this excel-nn has no template '{record.template}'. Upgrade excel-nn.")
    kind = lesson_type(record.template)
    defaults = template_defaults(record.template)
    needed = {key: defaults[key] for key, each in kind.model_fields.items() if each.is_required() and key in defaults}
    kept = {key: value for key, value in record.keys.items() if key in kind.model_fields}
    return validated(kind, needed | kept | dict(settings), label if settings else f"{label}, hidden sheet 'excel-nn'")


def validated(kind: type[Model], keys: Mapping[str, Any], label: str) -> Model:
    try:
        return kind.model_validate(keys)
    except ValidationError as error:
        first = error.errors()[0]
        key, *path = first["loc"]
        place = "".join(f", item {step + 1}" for step in path if isinstance(step, int))
        complaint = first["msg"].removeprefix("Value error, ").replace("Input should", "must").rstrip(".")
        raise InputError(f"{label}: {key}{place}: {complaint[0].lower()}{complaint[1:]}.") from error
