"""The commands and their options."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import excel_nn
from excel_nn.cli import reports
from excel_nn.cli.values import assignments

app = typer.Typer(
    help="Neural networks in ordinary spreadsheet formulas, checked against NumPy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Loading Rich would slow --help.
)

Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Force = Annotated[bool, Option("--force", help="Replace a file that someone has edited or that is not ours.")]
ENGINES = "formulas, formualizer or libreoffice"


@app.command("list")
def list_command(as_json: Json = False) -> None:
    """List the templates."""
    reports.show_templates(excel_nn.list_templates(), as_json)


@app.command()
def new(
    template: str,
    output: Annotated[Path | None, Option("--output", "-o", help="Default: TEMPLATE.toml.")] = None,
    force: Force = False,
) -> None:
    """Write a template's TOML file, to edit and then build."""
    path = excel_nn.new(template, output, force=force)
    typer.echo(f"Wrote {path}. Edit it, then run: excel-nn build {path}")


@app.command()
def build(
    sources: Annotated[list[str] | None, Argument(metavar="[TEMPLATE|FILE.toml]...", help="Default: all.")] = None,
    output: Annotated[Path, Option("--output", "-o", help="An .xlsx file, or a folder.")] = Path(),
    data: Annotated[Path | None, Option(help="Your own table: CSV, TSV, xlsx, xls or ods.")] = None,
    target: Annotated[str | None, Option(metavar="COL", help="The column of classes. Default: the last.")] = None,
    features: Annotated[str | None, Option(metavar="A,B", help="Default: all columns of measurements.")] = None,
    sheet: Annotated[str | None, Option(help="The sheet that holds the table. Default: the first that does.")] = None,
    decimal: Annotated[str | None, Option(metavar="point|comma", help="Settles a number such as 1,234.")] = None,
    header: Annotated[bool | None, Option(help="Settles whether the first row holds names.")] = None,
    lang: Annotated[str | None, Option(metavar="en|ru|kk|all", help="'all' gives a folder for each.")] = None,
    settings: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="A key of the TOML file.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Build workbooks. Each is compared with NumPy before it is written."""
    options: dict[str, object] = {
        "data": data,
        "target": target,
        "features": features,
        "sheet": sheet,
        "decimal": decimal,
    }
    options |= {"header": header, "lang": lang}
    keys = dict(assignments(settings)) | {key: value for key, value in options.items() if value is not None}
    if clash := keys.keys() & {"sources", "output", "force"}:
        raise excel_nn.InputError(f"There is no key '{clash.pop()}' in any template. See excel-nn build --help.")
    reports.show_built(excel_nn.build_all(sources or [], output, force=force, **keys), as_json)


@app.command()
def run(
    book: Path,
    inputs: Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="Applied in order.")] = None,
    get: Annotated[list[str] | None, Option(metavar="NAME", help="Default: all names of up to 30 cells.")] = None,
    engine: Annotated[str, Option(help=f"{ENGINES}.")] = "formualizer",
    output: Annotated[Path | None, Option("--output", "-o", help="Save a copy with the new values.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Set a workbook's named inputs, recalculate, and print its results."""
    results = excel_nn.run(book, assignments(inputs), get or [], engine=engine, output=output, force=force)
    reports.show_results(results, as_json)


@app.command()
def check(
    books: Annotated[list[Path], Argument(metavar="BOOK|FOLDER...")],
    engines: Annotated[list[str] | None, Option("--engine", help=f"{ENGINES}; may be repeated.")] = None,
    as_json: Json = False,
) -> None:
    """Recalculate workbooks and compare their results with NumPy's."""
    checked = excel_nn.check_all(books, engines or [])
    reports.show_checked(checked, as_json)
    raise typer.Exit(reports.exit_status(checked))
