"""A check's findings in words, and as JUnit XML."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from lxml import etree

from excel_nn.basics.errors import InputError, printable
from excel_nn.basics.files import PathLike, read_bytes, write_whole
from excel_nn.checking.report import Checked, counted, outcome_of
from excel_nn.teaching.problems import Problem

_LONGEST_FORMULA_SHOWN = 300


def headline(checked: Checked, engine: str) -> str:
    problems, counts = checked.problems[engine], checked.counts[engine]
    outcome, total = outcome_of(problems), sum(vars(counts).values())
    if outcome == "undecided" and not total:
        return f"UNDECIDED {checked.path}: nothing was checked."
    start = f"{outcome.upper()} {checked.path}: {counted(total, 'formula')} recalculated by {engine}"
    if checked.mathematics_checked and outcome == "pass":
        volatile = f" Set aside as volatile: {counts.volatile:,}." * bool(counts.volatile)
        return f"{start}. It agrees with NumPy.{volatile}"
    if checked.mathematics_checked:
        return f"{start}."
    parts = {"as stored": counts.right, "wrong": counts.wrong, "could not be evaluated": counts.unevaluated}
    tally = [f"{count:,} {what}" for what, count in parts.items() if count or what == "as stored"]
    tally += [f"{counts.volatile:,} set aside as volatile"] * bool(counts.volatile)
    return f"{start}: {', '.join(tally)}. Only recalculation was checked, not the mathematics."


def _described(problem: Problem) -> Iterator[str]:
    yield f"  {problem}"
    for label, text in (("formula: ", problem.formula), ("as built:", problem.original)):
        if text:
            yield f"    {label} {text[:_LONGEST_FORMULA_SHOWN]}{'…' * (len(text) > _LONGEST_FORMULA_SHOWN)}"


def _remarks(checked: Checked) -> list[str]:
    return [f"  warning: {warning}" for warning in checked.warnings] + [f"  note: {note}" for note in checked.notes]


def _engine_lines(checked: Checked, engine: str) -> list[str]:
    return [headline(checked, engine), *(line for each in checked.problems[engine] for line in _described(each))]


def _joined(lines: list[str]) -> str:
    return "\n".join(printable(line.replace("\n", " ")) for line in lines)


def in_words(checked: Checked) -> str:
    return _joined([line for engine in checked.problems for line in _engine_lines(checked, engine)] + _remarks(checked))


def write_junit(reports: Sequence[Checked], output: PathLike) -> None:
    """One test case for each workbook and engine. An undecided one counts as a failure."""
    path = Path(output)
    is_other_file = path.is_file() and not re.match(rb"\s*(<\?xml[^>]*>\s*)?(<testsuite|$)", read_bytes(path))
    if is_other_file or re.fullmatch(r"\.(xls.?|ods)", path.suffix.lower()):
        raise InputError(
            f"{path}: the JUnit report would take another file's place. Give it a new name, ending in .xml."
        )
    suite = etree.SubElement(root := etree.Element("testsuites"), "testsuite", name="excel-nn check")
    for checked in reports:
        for engine in checked.problems or ["open"]:
            case = etree.SubElement(suite, "testcase", classname=printable(str(checked.path)), name=engine)
            if checked.error:
                etree.SubElement(case, "error", message=printable(checked.error))
            elif problems := checked.problems[engine]:
                failure = etree.SubElement(case, "failure", message=printable(str(problems[0])))
                failure.set("type", outcome_of(problems))
                failure.text = _joined(_engine_lines(checked, engine))
            etree.SubElement(case, "system-out").text = in_words(checked)
    for attribute, tag in (("tests", "testcase"), ("failures", "*/failure"), ("errors", "*/error")):
        suite.set(attribute, str(len(suite.findall(tag))))
    write_whole(path, etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True))
