"""Draw the first sheet of each shipped workbook, and one Practice sheet, into docs/pictures/.

Needs LibreOffice, pdftoppm and the font Calibri or Carlito.
"""

import subprocess
import tempfile
from pathlib import Path

DOCS = Path(__file__).parent
WORKBOOKS = DOCS.parent / "workbooks"
WHOLE_SHEETS = 'pdf:calc_pdf_Export:{"SinglePageSheets":{"type":"boolean","value":"true"}}'


def draw(books: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        profile = f"-env:UserInstallation={(scratch / 'profile').as_uri()}"
        subprocess.run(
            ["soffice", profile, "--headless", "--convert-to", WHOLE_SHEETS, "--outdir", scratch, *books], check=True
        )
        for book in books:
            page, picture = scratch / f"{book.stem}.pdf", DOCS / "pictures" / book.stem
            subprocess.run(["pdftoppm", "-png", "-r", "96", "-H", "680", "-singlefile", page, picture], check=True)
        practice = ["-f", "5", "-l", "5", scratch / "backprop.pdf", DOCS / "pictures" / "practice"]
        subprocess.run(["pdftoppm", "-png", "-r", "96", "-singlefile", *practice], check=True)
