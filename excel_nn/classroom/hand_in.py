"""Opening a returned file."""

import io
import zipfile
import zlib
from pathlib import Path

from excel_nn.basics.errors import InputError
from excel_nn.basics.files import read_bytes
from excel_nn.xlsx import Package
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.opendocument import read_ods

# A hand-out has 20 kB of XML. Pictures do not count: they are never unpacked.
MAX_XML_BYTES = 20_000_000


def open_hand_in(path: Path) -> Contents:
    """Only cells are read, so no macro runs and no link is followed."""
    content = read_bytes(path)
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return Contents.of(Package.unzip(content, str(path)))
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            wanted = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
            if sum(part.file_size for part in wanted) > MAX_XML_BYTES:
                raise InputError(f"{path}: its sheets unpack to over {MAX_XML_BYTES // 10**6} MB, the limit.")
            parts = {part.filename: archive.read(part) for part in wanted}
        return read_ods(parts["content.xml"]) if "content.xml" in parts else Contents.of(Package(parts, str(path)))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"{path}: it is damaged, encrypted or too large.") from error
