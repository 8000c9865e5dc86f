"""Reading and writing whole files, with errors that name them."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from excel_nn.errors import InputError

PathLike = str | os.PathLike[str]

MAX_BYTES = 50_000_000


def several(given: Iterable[PathLike] | PathLike) -> list[str]:
    """Names or paths, given as one or as many. A lone string must not be taken letter by letter."""
    return [os.fspath(each) for each in ([given] if isinstance(given, str | os.PathLike) else given)]


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: the file is larger than the limit of {MAX_BYTES // 10**6} MB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot read it ({error.strerror}).") from error


def read_text(path: Path) -> str:
    import chardet

    content = read_bytes(path)
    # Unrestricted detection garbles short files.
    encodings = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1251", "kz1048"]
    encoding = chardet.detect(content, include_encodings=encodings, max_bytes=MAX_BYTES)["encoding"]
    try:
        return content.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: this is not readable text. Save it as UTF-8.") from error


def write_whole(path: Path, content: bytes) -> None:
    """Write all of the content, or leave the earlier file as it was."""
    target = path.resolve()
    draft = target.with_name(f".excel-nn-{os.getpid()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{path}: cannot write it ({error.strerror}). Close it if it is open, or choose another place."
        ) from error
