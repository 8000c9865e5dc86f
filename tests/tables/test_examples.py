"""Which columns and rows a network learns from."""

import numpy as np
import pytest

from excel_nn import InputError
from excel_nn.tables import Hints, Limits, labelled, origin_of, read_table, selection
from excel_nn.tables.examples import examples

RNG = np.random.default_rng(0)
X, PRICE, CHURNED = RNG.normal(size=60).round(3), RNG.integers(50_000, 300_000, 60), RNG.integers(0, 2, 60)


def table_of(columns, **hints):
    return read_table(origin_of(columns), Limits(1000), Hints(**hints))


def with_column(name, values, target=PRICE, features=(), **hints):
    return examples(table_of({"x": X, name: np.resize(values, 60), "price": target}, **hints), "", features)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("plan", ["None", "None", "None", "Gold"]),
        ("garage", ["NA", "Single", "Double"]),
        ("month", ["jan", "feb", "may"]),
        ("месяц", ["январь", "февраль"]),
        ("age", ["5-9", "10-14", "15-19"]),
        ("rooms", ["1", "2", "3", "4+"]),
        ("shop_id", ["7", "12", "30"]),
    ],
)
def test_these_are_categories(name, values):
    assert [sample[1] for sample in with_column(name, values).samples] == np.resize(values, 60).tolist()


def test_codes_can_be_declared():
    assert [sample[1] for sample in with_column("branch", [7, 12]).samples[:2]] == [7, 12]
    assert [sample[1] for sample in with_column("branch", [7, 12], categories="Branch").samples[:2]] == ["7", "12"]


@pytest.mark.parametrize(
    ("values", "read"), [(["1.5", "", "NA", "2"], [1.5, None, None, 2]), (["a", "?", "", "b"], ["a", None, None, "b"])]
)
def test_a_gap_costs_no_row(values, read):
    assert [sample[1] for sample in with_column("some", values).samples] == read * 15


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("ref", [f"B-{row}" if row == 7 else str(row * 7919 % 10007) for row in range(60)]),
        ("docket", [str(row * 7919 % 10007) if row % 5 else f"B-{row}" for row in range(60)]),
        ("Invoice no.", np.arange(60) * 7919 % 10007),
    ],
)
def test_a_reference_is_left_out(name, values):
    assert with_column(name, values).selection.columns_left_out == {name: selection.IDENTIFIER}
    classes = table_of({"x": X, name: values, "kind": CHURNED})
    assert labelled(classes).selection.columns_left_out == {name: selection.IDENTIFIER}


def test_a_slip_among_measurements_is_still_refused():
    with pytest.raises(InputError, match="'12O00' is not a number"):
        with_column("salary", ["12O00", *PRICE[:0:-1]])


@pytest.mark.parametrize(
    ("name", "values", "target"),
    [
        ("status", np.where(CHURNED, "closed", "open"), CHURNED),
        ("reason", np.where(CHURNED, np.resize(["moved", "cost"], 60), ""), CHURNED),
        ("refund", CHURNED * PRICE, CHURNED),
        ("gross", (PRICE * 1.2).round(2), PRICE),
        ("thousands", (PRICE / 1000).round(), PRICE),
        ("log", -np.log(PRICE), PRICE),
        ("price band", np.where(PRICE > 150_000, "dear", "cheap"), PRICE),
    ],
)
def test_a_restatement_is_left_out_unless_it_is_asked_for(name, values, target):
    assert with_column(name, values, target).selection.columns_left_out == {name: selection.RESTATES}
    assert with_column(name, values, target, ["x", name]).selection.features == ["x", name]


def test_so_it_is_for_the_other_classifiers():
    assert labelled(table_of({"x": X, "gone": 1 - CHURNED, "churned": CHURNED})).selection.features == ["x"]


@pytest.mark.parametrize(
    ("name", "values", "target"),
    [
        ("weight", PRICE, PRICE > 150_000),
        ("area", PRICE + 3000 * X, PRICE),
        ("plan", np.where(PRICE > 150_000, "gold", "none"), PRICE),
        ("grade", PRICE // 20_000, PRICE),
        ("year", np.arange(1950, 2010), np.sort(PRICE)),
    ],
)
def test_a_column_that_only_predicts_well_is_kept(name, values, target):
    assert with_column(name, values, target).selection.columns_left_out == {}


DAYS = np.datetime64("2026-01-01") + np.arange(60)


@pytest.mark.parametrize(
    ("name", "values", "split"),
    [
        ("when", DAYS, "time"),
        ("when", [f"{day:%m/%d/%Y}" for day in DAYS[:12].tolist()], "time"),
        ("Yr Sold", np.repeat([2010, 2009, 2008], 20), "time"),
        ("week", np.arange(60), "time"),
        ("when", RNG.permutation(DAYS), "random"),
        ("date of birth", DAYS, "random"),
        ("month", np.arange(1, 13), "random"),
        ("dose", np.arange(60), "random"),
    ],
)
def test_whether_rows_run_in_time(name, values, split):
    assert with_column(name, values).ties.split == split


def test_an_empty_column_keeps_its_place(tmp_path):
    (tmp_path / "t.csv").write_text(",a,,b\n" + "".join(f",{x},,{y}\n" for x, y in zip(X, PRICE, strict=True)))
    assert [it.get("name") for it in examples(table_of(tmp_path / "t.csv")).columns] == ["a", None, "b"]


def test_the_limit_on_rows_is_exact(tmp_path):
    (path := tmp_path / "t.csv").write_text("A title\n\na,b\n" + "1,2\n" * 10 + "Total,20\n")
    assert len(read_table(path, Limits(10), Hints()).lines) == 10
    with pytest.raises(InputError, match="The limit is 9 rows"):
        read_table(path, Limits(9), Hints())


def test_unformatted_dates_and_idle_remarks_are_left_out():
    found = examples(table_of({"date": 46000 + np.arange(60) * 2, "x": X, "price": PRICE, "remarks": ["ok", ""] * 30}))
    assert (found.selection.target, found.selection.columns_left_out["date"]) == ("price", selection.DATES)
    assert found.ties.split == "time"
