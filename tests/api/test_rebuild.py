"""`build OLD.xlsx`."""

from pathlib import Path

import openpyxl
import pytest
from openpyxl.comments import Comment
from openpyxl.workbook.protection import WorkbookProtection
from openpyxl.worksheet.pagebreak import Break
from support import CASES, ROOT, change_inputs, cli, opened, quickly, rearranged

import excel_nn
from excel_nn import InputError
from excel_nn.teaching.record import FORMAT_VERSION, read_record
from excel_nn.xlsx import Package
from excel_nn.xlsx.closeness import same
from excel_nn.xlsx.ours import BLANKS, blanks_behind

RELEASED = ROOT / "tests" / "released"


def assert_same_results(old, new):
    before, after = quickly(old), quickly(new)
    inputs = read_record(after.package).blueprint.inputs
    # The status line may be reworded; its code is compared.
    for name in before.package.names.keys() - {"excel_nn_record", "excel_nn_blueprint", "self_check"}:
        was = map(inputs[name].rule.word_for, before.values(name)) if name in inputs else before.values(name)
        pairs = zip(was, after.values(name), strict=True)
        assert all(same(a, b, [1e3]) for a, b in pairs), name


@pytest.mark.parametrize("path", sorted(RELEASED.rglob("*.xlsx")), ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_every_released_workbook_is_rebuilt_with_its_results(here, path):
    made = excel_nn.build(path, "new.xlsx")
    assert (read_record(Package.open(made.path)).format, made.not_carried) == (FORMAT_VERSION, [])
    assert_same_results(path, made.path)


@pytest.mark.parametrize("case", [case for case in CASES if "-" in case])
def test_the_inputs_now_in_it_are_carried_over(built, here, case, libreoffice):
    change_inputs(opened(libreoffice, built(case).path), 3)
    libreoffice.calculate()
    Path("old.xlsx").write_bytes(libreoffice.saved().zip())
    made = excel_nn.build("old.xlsx", "new.xlsx")
    assert made.not_carried == ["any change to formats, layout, charts, validation, page setup or the names of sheets"]
    assert_same_results(here / "old.xlsx", made.path)
    assert excel_nn.check(made.path, strict=True).passed
    with pytest.raises(InputError, match="has been edited"):
        excel_nn.build(CASES[case][0], "new.xlsx")


def test_an_untouched_workbook_gives_the_same_bytes(built, here):
    assert excel_nn.build(built("rbf").path, "new").path.read_bytes() == built("rbf").path.read_bytes()


@pytest.mark.parametrize("last_edits", [[], [("clock", 1)]])
def test_weights_that_were_trained_by_hand_are_kept(here, last_edits):
    step = [("clock", 1), ("clock", 0)]
    excel_nn.run(RELEASED / "0.1.0" / "perceptron-iterative.xlsx", step * 2 + last_edits, output="old.xlsx")
    excel_nn.build("old.xlsx", "new.xlsx")
    results = excel_nn.run("new.xlsx", step, ["current_weights", "steps_taken"])
    assert results == {"current_weights": pytest.approx([0.3, 0.3]), "steps_taken": 3}


@pytest.mark.parametrize("is_old", [False, True])
def test_additions_are_named_and_the_old_file_stays(built, here, is_old):
    path = RELEASED / "0.3.0" / "layer.xlsx" if is_old else built("layer").path
    book, names = openpyxl.load_workbook(path), Package.open(path).names
    sheet, first = book.worksheets[0], next(names["inputs"].cells())
    blank, *_others = blanks_behind(Package.open(path), BLANKS) or names[BLANKS].cells()
    sheet["Z40"], sheet[first.address()], book[blank.sheet][blank.address()] = "my note", "=1/4", "=1+1"
    sheet["Z40"].comment = Comment("see this", "")
    book.create_sheet("Mine")["A1"] = "=SUM(outputs)"
    book.save("old.xlsx")
    before, result = Path("old.xlsx").read_bytes(), cli("build", "old.xlsx", "-o", "new.xlsx")
    wanted = ["Z40", "'Mine': A1", f"answers on '{blank.sheet}': {blank.address()}", "formulas in input", "comments"]
    assert [each for each in wanted if each not in result.stdout] == []
    assert excel_nn.run("new.xlsx", get="inputs") == {"inputs": [0.25, 0.6]}
    assert cli("build", "old.xlsx").returncode == 2
    assert Path("old.xlsx").read_bytes() == before


def test_inserted_rows_and_another_language(built, here, libreoffice):
    Path("old.xlsx").write_bytes(rearranged(libreoffice, quickly(built("layer").path, inputs=[2, 3]).snapshot()).zip())
    made = excel_nn.build("old.xlsx", "new.xlsx", lang="kk")
    assert (made.lang, excel_nn.run(made.path, get="sums")) == ("kk", {"sums": pytest.approx([2.2, 3])})
    assert sum("added cells" in each for each in made.not_carried) == 4


def test_an_unusable_input_is_carried_over_as_it_is(built, here):
    Path("old.xlsx").write_bytes(quickly(built("layer").path, inputs=["two", None]).snapshot().zip())
    made = excel_nn.build("old.xlsx", "new.xlsx")
    assert quickly(made.path).values("inputs") == ["two", None]
    assert made.not_carried[-1].startswith("results, since inputs must be a number")


def test_somebody_elses_workbook_is_refused(here):
    openpyxl.Workbook().save("theirs.xlsx")
    with pytest.raises(InputError, match="did not build"):
        excel_nn.build("theirs.xlsx", "new.xlsx")


def not_carried_after(path, edit):
    book = openpyxl.load_workbook(path)
    edit(book)
    book.save("old.xlsx")
    return excel_nn.build("old.xlsx", "new.xlsx").not_carried[:-1]


@pytest.mark.parametrize(
    ("cells", "named"),
    [
        ({"E7": "Node 2", "F7": "Node 1"}, "changed cells on 'Layer': E7, F7"),
        ({"E7": "Node 2", "F7": "Node 1", "E12": 0.5}, "changed cells on 'Layer': E7, F7, E12"),
        ({"E7": "Node 2", "F7": "Mine", "E12": 0.5}, "changed cells on 'Layer': E7, F7, E12"),
        ({"E7": None, "K30": "Node 1", "E12": 0.5}, "changed cells on 'Layer': E7, E12, K30"),
    ],
)
def test_swapped_and_moved_headings_are_named(built, here, cells, named):
    def edit(book):
        for address, value in cells.items():
            book["Layer"][address] = value

    assert not_carried_after(built("layer").path, edit) == [named]


@pytest.mark.parametrize("is_old", [False, True])
def test_what_was_added_beside_the_cells_is_named(built, here, is_old):
    def edit(book):
        sheet = book["Layer"]
        sheet["B1"].hyperlink, sheet.oddHeader.center.text = "https://example.org", "Class 9B"
        sheet.protection.sheet, sheet.auto_filter.ref, sheet.print_area = True, "B7:F9", "A1:G20"
        sheet.row_breaks.append(Break(10))
        book.security = WorkbookProtection(lockStructure=True)
        book.create_sheet("Empty")

    lost = not_carried_after(RELEASED / "0.3.0" / "layer.xlsx" if is_old else built("layer").path, edit)
    on_the_sheet = ["a print header or footer", "protection", "a filter", "page breaks", "a print area"]
    wanted = ["hyperlinks on 'Layer': B1", "the protection of the workbook", "empty sheets: 'Empty'"]
    assert (
        lost[:is_old]
        == ["any formula, text or fixed number that was changed in place, which format 2 cannot tell"] * is_old
    )
    assert sorted(lost[is_old:]) == sorted(wanted + [f"{each} on 'Layer'" for each in on_the_sheet])
