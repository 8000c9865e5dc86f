"""Scores that new rows will bear out: copies, groups, time, rare classes and intervals."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import precision_recall_fscore_support
from support import cli, lesson_of, quickly

import excel_nn
from excel_nn import InputError
from excel_nn.lessons.network import spec as network_spec
from excel_nn.making.specs import Source
from excel_nn.reference import intervals, learning
from excel_nn.reference.splitting import Rows, kin
from excel_nn.tables import origin_of
from excel_nn.xlsx import Package

either = pytest.mark.parametrize("template", ["network", "rbf"])


def settled(template, table, **keys):
    return Source.read(template).settle({"data": origin_of(table), **keys}).lesson


def scores_of(template, table, **keys):
    return settled(template, table, **keys).findings({})["scores"]


def tosses(count, copies, blur=0.0):
    """Cases whose class is a toss of a coin, each entered several times."""
    rng = np.random.default_rng(0)
    x = np.repeat(rng.normal(size=(count, 6)), copies, axis=0) + rng.normal(0, blur, (count * copies, 6))
    return dict(zip("abcdef", x.T, strict=True)) | {"result": np.repeat(rng.choice(["pass", "fail"], count), copies)}


@either
@pytest.mark.parametrize("copies", [2, 5])
def test_copies_do_not_vouch_for_each_other(template, copies):
    expected = scores_of(template, tosses(50, copies))["expected"]
    assert expected["low"] < 0.5 < expected["high"]
    assert expected["high"] - expected["low"] > 0.2


@either
def test_nor_do_the_visits_of_one_patient(template):
    table = {"patient": np.repeat([f"P{n}" for n in range(60)], 3)} | tosses(60, 3, blur=0.01)
    assert scores_of(template, table)["expected"]["low"] > 0.65
    grouped = scores_of(template, table, group="patient")
    assert (grouped["expected"]["low"] < 0.5, grouped["split"]) == (True, "groups")
    table["patient_id"] = table.pop("patient")
    assert scores_of(template, table, target="result") == grouped


def test_copies_stay_together_while_the_weight_decay_is_chosen(monkeypatch):
    lesson, learned, original = settled("network", tosses(40, 2), held_out_share=0), [], learning._trained
    monkeypatch.setattr(learning, "_trained", lambda *given: learned.append(given[1]) or original(*given))
    assert lesson.trained
    assert len({len(inputs) for inputs in learned}) > 1
    assert all(set(np.unique(inputs, axis=0, return_counts=True)[1]) == {2} for inputs in learned)


def test_rows_that_must_look_alike_are_no_copies():
    table = {"plan": ["a", "b", "c", "d", "e"] * 20, "tier": ["low", "low", "mid", "mid", "top"] * 20}
    assert scores_of("network", table)["expected"]["value"] == 1


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 2), st.integers(0, 40)), min_size=6), st.booleans())
def test_no_split_parts_kin_and_at_random_every_row_has_its_turn(cases, in_time):
    groups, classes, values = map(list, zip(*cases, strict=True))
    related = kin([[value + 0.5] for value in values], classes, groups)
    rows = Rows(related, np.array(classes), np.arange(len(cases)) if in_time else None)
    splits = list(rows.splits(0.25, 1, np.random.default_rng(0)))
    for held in splits:
        assert set(np.array(groups)[held]).isdisjoint(np.array(groups)[~held])
        assert set(related[held]).isdisjoint(related[~held])
    assert in_time or not splits or set(np.sum(splits, axis=0)) == {1}


def walk(order=slice(None)):
    rng = np.random.default_rng(3)
    years, months = np.divmod(np.arange(2020 * 12, 2030 * 12), 12)
    dates = [f"{year}-{month + 1:02}-01" for year, month in zip(years, months, strict=True)]
    table = {"date": dates, "year": years, "month": months + 1, "level": rng.normal(0, 3, 120).cumsum().round(1)}
    return {name: np.array(column)[order] for name, column in table.items()}


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1), np.random.default_rng(0).permutation(120)])
def test_the_latest_rows_are_held_out_however_the_table_is_sorted(order):
    _, trials, scores = settled("network", walk(order)).trained
    assert sorted(trials.targets) == sorted(walk()["level"][90:])
    assert (scores.way, scores.is_useful) == ("time", False)


def test_split_overrules_and_the_report_says_which(here):
    assert scores_of("network", walk(), split="random")["is_useful"]
    assert settled("network", tosses(40, 1), split="time").training.splits[0].tolist() == [False] * 30 + [True] * 10
    table = walk() | {"level": np.where(walk()["level"] > np.median(walk()["level"]), "high", "low")}
    (here / "t.csv").write_text(
        "\n".join(",".join(map(str, row)) for row in [table, *zip(*table.values(), strict=True)])
    )
    report = cli("build", "network", "rbf", "--data", "t.csv", "--set", "hidden=2").stdout
    assert report.count("Held out the latest 30 rows (by 'date')") == 2


def test_a_category_of_the_latest_rows_alone_counts_as_a_gap(tmp_path):
    table = walk() | {"shop": ["old", "older"] * 55 + ["new"] * 10}
    path = excel_nn.build("network", tmp_path, data=table, target="level", hidden=[2]).path
    assert excel_nn.run(path, {"new_samples": [2025, 5, "new"]}, "remarks")["remarks"][0] == "Filled in: shop. "


def test_recall_and_precision_are_scikit_learns_and_a_rare_class_leads(here):
    rng = np.random.default_rng(0)
    x = rng.normal(size=2400).round(6)
    faults = np.where(x + rng.normal(size=2400) > 1.7, "yes", "no")
    (here / "t.csv").write_text("x,fault\n" + "".join(f"{a},{b}\n" for a, b in zip(x, faults, strict=True)))
    report = cli("build", "network", "--data", "t.csv", "--set", "hidden=[]", "--set", "new_rows=600").stdout
    lesson = lesson_of(Package.open(here / "network.xlsx"))
    book = quickly(here / "network.xlsx", new_samples=lesson.held_out.samples)
    precision, recall, _, rows = precision_recall_fscore_support(lesson.held_out.targets, book.values("predictions"))
    assert [(it.precision.value, it.recall.value, it.rows) for it in lesson.scores.classes] == list(
        zip(precision, recall, rows, strict=True)
    )
    assert report.index(f"Finds {round(recall[1] * rows[1])} of {rows[1]} rows of 'yes'") < report.index("accuracy")


def test_the_score_covers_the_rows_for_which_the_sheet_has_no_room(tmp_path, monkeypatch):
    table = tosses(200, 1)
    table["result"] = table["a"] ** 3
    whole = settled("network", table, hidden=[2]).findings({})["held_out_rmse"]
    monkeypatch.setattr(network_spec, "_FORMULAS_FOR_TRIALS", 0)
    path = excel_nn.build("network", tmp_path, data=table, hidden=[2]).path
    assert len(lesson_of(Package.open(path)).held_out.targets) == 10
    for book in (path, excel_nn.build(path, tmp_path / "again.xlsx").path):
        assert excel_nn.run(book, get="held_out_rmse") == {"held_out_rmse": pytest.approx(whole)}


def test_repeated_splits_steady_the_headline_of_a_small_table():
    table = tosses(120, 1)
    table["result"] = np.where(table["a"] + table.pop("b") > 0, "up", "down")
    found = [settled("network", table, seed=seed, hidden=[4]).findings({}) for seed in range(6)]
    assert (
        np.ptp([it["scores"]["expected"]["value"] for it in found])
        < np.ptp([it["held_out_accuracy"] for it in found]) / 2
    )


@pytest.mark.parametrize(("hits", "count"), [(0, 40), (30, 40), (199, 200)])
def test_an_interval_of_separate_rows_is_about_wilsons(monkeypatch, hits, count):
    monkeypatch.setattr(intervals, "_FOR_THE_MODEL", 1)
    found = intervals.share(1.0 * (np.arange(count) < hits), np.ones(count), np.arange(count))
    assert found[1:] == pytest.approx(stats.binomtest(hits, count).proportion_ci(method="wilson"), abs=0.01)


def test_an_interval_of_errors_holds_even_with_heavy_tails():
    draws = np.random.default_rng(0).standard_t(5, (400, 80)) ** 2
    found = np.array([intervals.root_mean(squares, np.arange(80)) for squares in draws])
    assert np.mean((found[:, 1] < stats.t.std(5)) & (stats.t.std(5) < found[:, 2])) > 0.95
    assert np.median(found[:, 2] / found[:, 1]) < 2.3


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"group": "result"}, "both the group and the target"),
        ({"group": "half"}, "needs at least 3"),
        ({"group": "nobody"}, "no column 'nobody'"),
        ({"watched_class": "maybe"}, "no class 'maybe'"),
        ({"split": "latest"}, "'random' or 'time'"),
    ],
)
def test_unusable_options_are_explained(keys, complaint):
    with pytest.raises(InputError, match=complaint):
        assert settled("network", {"half": ["x", "y"] * 10} | tosses(20, 1), **keys).trained
