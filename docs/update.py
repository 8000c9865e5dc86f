"""Bring up to date all that follows from the lessons: the catalogues, workbooks/, the pictures and the gallery.

python docs/update.py
"""

import shutil
import sys
from pathlib import Path

from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po
from draw_pictures import DOCS, WORKBOOKS, draw

import excel_nn
from excel_nn.locales import FOLDER, LANGUAGES


def update_catalogue(path: Path, texts: set[str]) -> list[str]:
    """Give the texts that still have no translation."""
    with path.open("rb") as file:
        catalogue = read_po(file)
    header = path.read_bytes().partition(b"\n\n")[0]
    for unused in {message.id for message in catalogue if message.id} - texts:
        catalogue.delete(unused)
    for text in texts:
        catalogue.add(text).flags.clear()
    with path.open("wb") as file:
        file.write(header + b"\n\n")
        write_po(file, catalogue, width=120, omit_header=True, sort_output=True, ignore_obsolete=True)
    return sorted(text for text in texts if not catalogue[text].string)


def update_gallery() -> None:
    page = DOCS / "gallery.md"
    text = page.read_text("utf-8")
    for name, description in excel_nn.list_templates().items():
        if f"(templates/{name}.md)" not in text:
            english, russian, kazakh = (f"../workbooks/{lang}/{name}.xlsx" for lang in ("en", "ru", "kk"))
            text += (
                f"\n## [{name}](templates/{name}.md)\n\n{description.rstrip('.')}. Download it in\n"
                f"[English]({english}), [Russian]({russian}) or [Kazakh]({kazakh}).\n\n![{name}](pictures/{name}.png)\n"
            )
    page.write_text(text, "utf-8", newline="\n")


def main() -> None:
    texts = {message for _, _, message, _, _ in extract_from_dir(FOLDER.parent)}
    lacking = [
        f"{lang}.po: {text}" for lang in LANGUAGES[1:] for text in update_catalogue(FOLDER / f"{lang}.po", texts)
    ]
    if lacking:
        sys.exit("\n".join([f"Translate these in {FOLDER}, and run this again:", *lacking]))
    excel_nn.build_all(output=WORKBOOKS, lang="all")
    update_gallery()
    if not (shutil.which("soffice") and shutil.which("pdftoppm")):
        sys.exit("All is up to date but the pictures, which need LibreOffice and pdftoppm on the PATH.")
    draw(sorted((WORKBOOKS / "en").glob("*.xlsx")))


if __name__ == "__main__":
    main()
