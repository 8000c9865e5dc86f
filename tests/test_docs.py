"""The docs' commands and examples run, and their links lead somewhere."""

import re
import shlex
import shutil

import pytest
from support import ROOT, TEMPLATES, cli

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "(?:sh|python)")], ids=lambda page: page.name)
def test_commands_and_examples_run(page, here):
    shutil.copytree(ROOT / "docs", here / "docs")
    commands = [line for block in blocks(page, "(?:sh|yaml)") for line in re.findall(r"excel-nn (.*)", block)]
    examples = blocks(page, "python")
    assert commands or examples
    for command in commands:
        result = cli(*shlex.split(command))
        assert (result.returncode, result.stderr) == (0, ""), command
    for example in examples:
        exec(example, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)]+)\)", page.read_text("utf-8"))
    for file, _, anchor in (link.partition("#") for link in links):
        assert (page.parent / file).exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / file if file else page).read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings], file


def test_every_template_has_its_page():
    assert sorted(page.stem for page in (ROOT / "docs" / "templates").iterdir()) == sorted(TEMPLATES)
    assert sorted(re.findall(r"pictures/(.*)\.png", (ROOT / "docs" / "gallery.md").read_text("utf-8"))) == sorted(
        TEMPLATES
    )
