"""The templates. Each is a TOML file whose first line says what it is."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any

from excel_nn.basics.errors import InputError, unknown
from excel_nn.basics.files import PathLike, write_whole


def _texts() -> dict[str, str]:
    found = (file for file in files("excel_nn.templates").iterdir() if file.name.endswith(".toml"))
    return dict(sorted((file.name.removesuffix(".toml"), file.read_text("utf-8")) for file in found))


def list_templates() -> dict[str, str]:
    """The name and one-line description of every template."""
    return {name: text.partition("\n")[0].removeprefix("# ") for name, text in _texts().items()}


def template_name(name: str) -> str:
    if (spelled := name.strip().lower().replace("_", "-")) not in _texts():
        raise InputError(f"There is {unknown('template', name, _texts())}")
    return spelled


def template_text(name: str) -> str:
    return _texts()[template_name(name)]


def template_defaults(name: str) -> dict[str, Any]:
    return {key: value for key, value in tomllib.loads(template_text(name)).items() if key != "template"}


def new(template: str, output: PathLike | None = None, *, force: bool = False) -> Path:
    """Write a template's commented TOML file, to edit and then build."""
    text, name = template_text(template), f"{template_name(template)}.toml"
    path = Path(output or name)
    if path.suffix.lower() != ".toml":
        path /= name
    if path.exists() and not force:
        raise InputError(f"{path}: it exists already. Choose another name with -o, or replace it with --force.")
    write_whole(path, text.encode())
    return path
