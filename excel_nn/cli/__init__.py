"""The `excel-nn` command: parse arguments, call the Python API, print."""

import io
import os
import signal
import sys

from excel_nn import InputError, VerificationError
from excel_nn.basics.memory import collect_seldom


def main() -> None:
    try:
        _prepare_process()
        _run_command()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _prepare_process() -> None:
    collect_seldom()
    # Windows would give a file or a pipe its old code page, and none of those has Kazakh.
    encoding = "utf-8" if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING") else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")  # Not every console can show every letter.
    # On matrices as thin as ours, BLAS threads only wait for each other: three times slower on a busy machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Unwind as on Ctrl-C, so that no draft file or LibreOffice is left behind.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))


def _run_command() -> None:
    # Loading these takes long enough for Ctrl-C to come in the middle.
    import typer

    from excel_nn.cli.commands import app
    from excel_nn.cli.reports import BAD_INPUT, CHECK_FAILED

    try:
        app(prog_name="excel-nn")
    except (InputError, VerificationError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(BAD_INPUT if isinstance(error, InputError) else CHECK_FAILED)
    except OSError as error:
        # Even asking whether a file exists can fail.
        typer.echo(f"Error: {error.filename}: {error.strerror}. Choose another place or name.", err=True)
        sys.exit(BAD_INPUT)
