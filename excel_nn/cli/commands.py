"""The commands and their options."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import excel_nn
from excel_nn.basics.progress import reporting_to
from excel_nn.cli import reports
from excel_nn.cli.progress import training_bar
from excel_nn.cli.values import assignments
from excel_nn.locales import LANGUAGES

app = typer.Typer(
    help="Neural networks in ordinary spreadsheet formulas, checked against NumPy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Loading Rich would slow --help.
)

Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Force = Annotated[bool, Option("--force", help="Replace a file that someone has edited or that is not ours.")]
Sheet = Annotated[str | None, Option(help="The sheet that holds the table. Default: the first that does.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="Of a text file, if its letters come out wrong.")]
Decimal = Annotated[str | None, Option(metavar="point|comma", help="Settles a number such as 1,234.")]
Header = Annotated[bool | None, Option(help="Settles whether the first row holds names.")]
Dates = Annotated[str | None, Option(metavar="day-first|month-first", help="Settles a date such as 01/02/2026.")]
Method = Annotated[str, Option(metavar="best|trial", help="Least squares, or random trial steps.")]
Steps = Annotated[int, Option(help="The most steps that the trial method takes.")]
Seed = Annotated[int, Option(help="For the trial method's random draws.")]
ENGINES = "formulas, formualizer, libreoffice or excel"
LANGUAGE = "|".join(LANGUAGES)
TRIAL_STEPS = 100_000


def _given(**options: object) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None}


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
    sources: Annotated[
        list[str] | None, Argument(metavar="[TEMPLATE|FILE.toml|OLD.xlsx]...", help="Default: all.")
    ] = None,
    output: Annotated[Path, Option("--output", "-o", help="An .xlsx file, or a folder.")] = Path(),
    data: Annotated[Path | None, Option(help="Your own table: CSV, TSV, xlsx, xls or ods.")] = None,
    target: Annotated[str | None, Option(metavar="COL", help="The column of classes, or y. Default: the last.")] = None,
    features: Annotated[str | None, Option(metavar="A,B", help="Or x. Default: all columns of measurements.")] = None,
    categories: Annotated[str | None, Option(metavar="A,B", help="Columns whose numbers are codes.")] = None,
    group: Annotated[
        str | None, Option(metavar="COL", help="Such as a patient: its rows are held out together.")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    header: Header = None,
    dates: Dates = None,
    lang: Annotated[str | None, Option(metavar=f"{LANGUAGE}|all", help="'all' gives a folder for each.")] = None,
    settings: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="A key of the TOML file.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Build workbooks, or rebuild earlier ones. Each is compared with NumPy before it is written."""
    keys = dict(assignments(settings)) | _given(data=data, target=target, features=features, lang=lang)
    keys |= _given(sheet=sheet, encoding=encoding, decimal=decimal, header=header, dates=dates)
    keys |= _given(categories=categories, group=group)
    if clash := keys.keys() & {"sources", "output", "force"}:
        raise excel_nn.InputError(f"There is no key '{clash.pop()}' in any template. See excel-nn build --help.")
    with training_bar("loss") as bar, reporting_to(bar):
        built = excel_nn.build_all(sources or [], output, force=force, **keys)
    reports.show_built(built, as_json)


@app.command()
def fit(
    data: Annotated[Path, Argument(help="Your table: CSV, TSV, xlsx, xls or ods.")],
    x: Annotated[str, Option(metavar="COL", help="Default: the first other column of numbers or dates.")] = "",
    y: Annotated[
        str, Option(metavar="COL", help="Several, as A,B, are pooled. Default: the last column of numbers.")
    ] = "",
    sigmoids: Annotated[str, Option(metavar="N|auto", help="From 1 to 8.")] = "auto",
    log_x: Annotated[bool, Option("--log-x", help="Fit against ln x, as for doses.")] = False,
    method: Method = "best",
    steps: Steps = TRIAL_STEPS,
    seed: Seed = 0,
    start: Annotated[Path | None, Option(metavar="FILE", help="Go on by trial from an earlier --json.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Also write a sigmoid-fit workbook.")] = None,
    lang: Annotated[str, Option(metavar=LANGUAGE, help="Of the workbook and the formula.")] = "en",
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    header: Header = None,
    dates: Dates = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Fit a sigmoid, or a sum of them, to two columns of a table."""
    from excel_nn.cli.curve_reports import show_fitted

    count = int(sigmoids) if sigmoids.isdecimal() else sigmoids.lower()
    options = _given(x=x, y=y, sigmoids=count, log_x=log_x, method=method.lower(), steps=steps, seed=seed, start=start)
    options |= _given(
        lang=lang, force=force, sheet=sheet, encoding=encoding, decimal=decimal, header=header, dates=dates
    )
    show_fitted(excel_nn.fit(data, output, **options), as_json)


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
    strict: Annotated[bool, Option("--strict", help="Fail on warnings too.")] = False,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write a JUnit XML report.")] = None,
    time_limit: Annotated[float | None, Option(metavar="SECONDS", help="For each workbook; 0 for none.")] = None,
    as_json: Json = False,
) -> None:
    """Recalculate workbooks. Ours are compared with NumPy, and any other with its stored values."""
    checked = excel_nn.check_all(books, engines or [], strict=strict, time_limit=time_limit)
    reports.show_checked(checked, as_json)
    if junit:
        excel_nn.write_junit(checked, junit)
    raise typer.Exit(reports.exit_status(checked))


@app.command()
def live(
    book: Annotated[Path, Argument(help="A sigmoid-fit workbook, open or not.")],
    application: Annotated[
        str | None, Option("--app", metavar="excel|libreoffice", help="Default: Excel on Windows and macOS.")
    ] = None,
    method: Method = "trial",
    steps: Steps = TRIAL_STEPS,
    seed: Seed = 0,
    restart: Annotated[bool, Option("--restart", help="Start from random coefficients.")] = False,
    headless: Annotated[bool, Option("--headless", help="Show no window, and save the workbook.")] = False,
    as_json: Json = False,
) -> None:
    """Train a workbook's curve in a running spreadsheet, and watch its chart move."""
    from excel_nn.cli.curve_reports import show_trained

    options = _given(app=application, method=method.lower(), steps=steps, seed=seed, restart=restart, headless=headless)
    with training_bar("RMSE") as progress:
        trained = excel_nn.live(book, progress=progress, **options)
    show_trained(trained, as_json)
    raise typer.Exit(reports.INTERRUPTED if trained.interrupted else reports.FINE)


@app.command()
def assign(
    source: Annotated[str, Argument(metavar="TEMPLATE|FILE.toml")],
    roster: Annotated[Path, Option(metavar="FILE", help="One name a line, or a table with a column of names.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="For the hand-outs.")],
    key: Annotated[Path | None, Option(metavar="FILE", help="Default: FOLDER-key.json, beside the folder.")] = None,
    lang: Annotated[str | None, Option(metavar=LANGUAGE, help="For those whom the roster gives none.")] = None,
    column: Annotated[str, Option(metavar="COL", help="The column of names, if its header is unusual.")] = "",
    sheet: Sheet = None,
    encoding: Encoding = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write an exercise with its own numbers for each student, and the teacher's key and solutions."""
    from excel_nn.cli.classroom_reports import show_assigned

    options = _given(key=key, lang=lang, column=column, sheet=sheet, encoding=encoding, force=force)
    show_assigned(excel_nn.assign(source, roster, output, **options), as_json)


@app.command()
def grade(
    books: Annotated[list[Path], Argument(metavar="BOOK|FOLDER...", help="Returned files: xlsx or ods.")],
    key: Annotated[Path, Option(metavar="FILE", help="The key that assign wrote.")],
    output: Annotated[Path | None, Option("--output", "-o", help="The gradebook. Default: gradebook.xlsx.")] = None,
    lang: Annotated[str | None, Option(metavar=LANGUAGE, help="Of the gradebook. Default: the key's.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Mark returned exercises, and write a gradebook and feedback for each student."""
    from excel_nn.cli.classroom_reports import show_graded

    show_graded(excel_nn.grade(books, key, output, lang=lang, force=force), as_json)
