"""`network` on users' tables, and `from_sklearn`, against scikit-learn."""

import json
import re
import warnings

import numpy as np
import openpyxl
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from support import cli, lesson_of, opened, problems, quickly

import excel_nn
from excel_nn import InputError
from excel_nn.basics.progress import reporting_to
from excel_nn.xlsx import Area, Package

X, CLASS = load_iris(return_X_y=True)
NAMES = np.array(["setosa", "=1+1", "vir*"])[CLASS]


def write(folder, **columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    (folder / "table.csv").write_text("\n".join(",".join(map(str, row)) for row in rows), "utf-8")
    return folder / "table.csv"


def flats(count=120):
    rng = np.random.default_rng(0)
    area, district = rng.uniform(20, 120, count).round(1), rng.choice(["Old town", "river*", "North"], count)
    price = area * np.select([district == "Old town", district == "North"], [3000, 1000], 2000)
    return {"id": range(500, 500 + count), "area": area, "district": district, "price": price.round()}


def typed(book, rows):
    area = book.package.area("new_samples")
    book.set("new_samples", [*map(list, rows), *[[None] * area.width] * (area.height - len(rows))])
    return book.values("predictions")[: len(rows)]


def model_of(path):
    return lesson_of(Package.open(path))


def test_a_regressor_reads_raw_rows_with_text_and_beats_the_mean(here):
    made = excel_nn.build("network", data=write(here, **flats()))
    assert (made.data.features, made.data.columns_left_out) == (["area", "district"], {"id": "an identifier"})
    assert made.findings["held_out_rmse"] < made.findings["baseline_rmse"] / 10
    answers = typed(quickly(made.path), [[50, "Old town"], [50, "  oLD   TOWN "], [100, "river*"], [100, "North"]])
    assert answers == pytest.approx([150_000, 150_000, 200_000, 100_000], rel=0.08)
    assert answers[0] == answers[1]


def test_each_bad_row_gets_its_own_message_and_blank_rows_stay_blank(built, engine):
    book = opened(engine, built("network").path)
    rows = [
        [7, 7, 150, "blue"],
        [7, 7, 150, "r*"],
        [7, 700, 150, "red"],
        ["NA", None, "?", None],
        [7, 7, "big", "red"],
        [None] * 4,
        [7.4, 7, 170, " RED"],
    ]
    assert typed(book, rows) == [
        "(!) Unknown: colour",
        "(!) Unknown: colour",
        "(!) Far out of range: height, cm",
        "(!) Missing: width, cm",
        "(!) Not a number: mass, g",
        "",
        "apple",
    ]
    shares = book.values("probabilities")
    assert (set(shares[:18] + shares[21:]), sum(shares[18:21])) == ({""}, pytest.approx(1))
    assert problems(book) == []


def test_categories_in_any_alphabet_and_truth_values(here, engine):
    region, flag = ["Солтүстік", "Österreich"] * 20, ["TRUE", "TRUE", "FALSE", "FALSE"] * 10
    answer = ["TRUE" if row % 4 == 0 else "FALSE" for row in range(40)]
    book = opened(
        engine, excel_nn.build("network", data=write(here, region=region, flag=flag, ok=answer), hidden=[4]).path
    )
    assert typed(book, [["СОЛТҮСТІК", True], ["солтүстік", 0], ["österreich", True]]) == ["TRUE", "FALSE", "FALSE"]
    assert problems(book) == []


@pytest.mark.parametrize(
    ("rows", "shape", "keys"),
    [
        (14, np.copy, {}),
        (120, np.copy, {"hidden": [8, 8], "activation": "sigmoid"}),
        (300, np.sin, {}),
        (30, np.copy, {"trainer": "genetic"}),
    ],
    ids=["few rows", "deep sigmoids", "waves", "genetic"],
)
def test_weight_decay_does_not_flatten_clean_data(tmp_path, rows, shape, keys):
    x = np.random.default_rng(0).uniform(-6, 6, (rows, 1))
    found = excel_nn.build("network", tmp_path, samples=x, targets=shape(x[:, 0]), **keys).findings
    assert (found["held_out_rmse"] < found["baseline_rmse"] / 5, found["advice"]) == (True, [])


def test_a_network_that_is_no_better_than_guessing_says_so(here):
    noise = np.random.default_rng(0).normal(size=(2, 200)).round(3)
    result = cli("build", "network", "--data", write(here, a=noise[0], b=noise[1]))
    assert "no better than guessing" in result.stdout
    assert "no better than guessing" in quickly(here / "network.xlsx").values("quality_warning")[0]


def test_codes_are_categories_and_a_gappy_column_costs_no_rows(here):
    table = flats(40) | {"zip": ["01234", "56789"] * 20, "note": ["", "ok", "late"] * 13 + [""]}
    made = excel_nn.build("network", data=write(here, **table), target="price", hidden=[])
    assert made.data.rows == 40
    assert [each.categories for each in model_of(made.path).model.features[-2:]] == [["01234", "56789"], ["late", "ok"]]


def test_run_takes_one_row(built):
    results = excel_nn.run(built("network").path, {"new_samples": [5.8, 7.8, 115, "yellow"]}, ["predictions"])
    assert results == {"predictions": ["lemon", *[""] * 49]}


def test_nothing_is_learned_from_the_held_out_rows_and_no_training_row_is_kept(here):
    table = flats()
    first = excel_nn.build("network", "first.xlsx", data=write(here, **table), hidden=[4])
    held = np.isin(table["area"], [row[0] for row in model_of(first.path).held_out.samples])
    is_unique = np.array([list(table["area"]).count(each) == 1 for each in table["area"]])
    table["area"][held & is_unique] += 1000
    table["price"][held & is_unique] *= -3
    second = excel_nn.build("network", "second.xlsx", data=write(here, **table), hidden=[4])
    assert model_of(second.path).model == model_of(first.path).model
    assert second.findings["held_out_rmse"] > 10 * first.findings["held_out_rmse"]
    content = b"".join(Package.open(first.path).parts.values()).decode()
    kept = [bool(re.search(rf"[>\[,]{price:.0f}(\.0)?[<\],]", content)) for price in flats()["price"]]
    assert kept == np.isin(flats()["price"], model_of(first.path).held_out.targets).tolist()
    assert (model_of(first.path).samples, sum(kept) < 40) == (None, True)


def test_the_scores_and_the_confusion_matrix_are_those_of_the_held_out_rows(tmp_path):
    made = excel_nn.build("network", tmp_path, samples=X[20:, :2], targets=NAMES[20:], hidden=[3])
    book, lesson = quickly(made.path), model_of(made.path)
    actual, answers = lesson.held_out.targets, typed(quickly(made.path), lesson.held_out.samples)
    assert [actual.count(label) for label in lesson.model.classes] == pytest.approx([12.5, 7.5, 12.5], abs=1.5)
    right = np.mean(np.equal(answers, actual))
    assert book.values("held_out_accuracy") == [pytest.approx(right)] == [made.findings["held_out_accuracy"]]
    assert 0.6 < right < 1
    assert book.values("baseline_accuracy") == [actual.count(lesson.held_out.guess) / len(actual)]
    matrix = confusion_matrix(actual, answers, labels=lesson.model.classes)
    assert book.read(Area("Held out", 10, 3, 12, 5)) == matrix.tolist()
    assert openpyxl.load_workbook(made.path)["Held out"]["C9"].value == "=1+1"
    assert book.read(Area("Held out", 15, 2, 14 + len(actual), 3)) == list(map(list, zip(actual, answers, strict=True)))


@pytest.mark.parametrize(("trainer", "steps"), [("gradient", 80), ("stochastic", 300), ("genetic", 100)])
def test_each_trainer_learns_is_seeded_and_reports_progress(tmp_path, trainer, steps):
    def train(seed):
        keys = {"samples": X, "targets": CLASS, "trainer": trainer, "steps": steps, "hidden": [5, 4], "seed": seed}
        made = excel_nn.build("network", tmp_path, **keys)
        assert made.findings["held_out_accuracy"] > 0.88
        return made.path.read_bytes()

    told = []
    with reporting_to(lambda *news: told.append(news)):
        first = train(1)
    assert first == train(1) != train(2)
    assert [news[:2] for news in told] == [(done, steps) for done in range(1, len(told) + 1)]
    assert told[-1][2] < told[0][2] / 2


def test_a_rare_category_or_class_is_never_held_out_whole(tmp_path):
    samples = [[float(n), "common" if n % 9 else f"rare {n}"] for n in range(45)]
    made = excel_nn.build(
        "network", tmp_path, samples=samples, targets=[*["a"] * 44, "b"], held_out_share=0.5, hidden=[]
    )
    lesson = model_of(made.path)
    assert (len(lesson.model.features[1].categories), lesson.model.classes) == (6, ["a", "b"])


@pytest.mark.parametrize(("keys", "measure"), [({}, "accuracy"), ({"task": "number"}, "rmse")])
def test_a_few_whole_numbers_are_classes_unless_said_otherwise(here, keys, measure):
    arguments = [part for key, value in keys.items() for part in ("--set", f"{key}={value}")]
    result = cli("build", "network", "--data", write(here, a=X[:, 2], grade=CLASS + 3), "--json", *arguments)
    assert f"held_out_{measure}" in json.loads(result.stdout)["workbooks"][0]["findings"]
    assert typed(quickly(here / "network.xlsx"), [[1.4]]) == [pytest.approx(3, abs=0 if measure == "accuracy" else 0.1)]


@pytest.mark.parametrize(
    ("columns", "keys", "complaint"),
    [
        ({"a": X[:5, 0], "b": X[:5, 1]}, {}, "at least 6 rows"),
        ({"a": X[:, 0], "name": [f"n{row}" for row in range(150)]}, {}, "seldom repeat"),
        ({"a": X[:, 0], "b": NAMES}, {"task": "number"}, "holds text"),
        ({"a": X[:, 0], "b": [1] * 150}, {"target": "b"}, "the same in every row"),
        ({"a": [*X[:-1, 0], "5.O"], "b": NAMES}, {}, "line 151"),
        ({"a": X[:, 0], "b": NAMES}, {"hidden": [900, 900]}, "too large"),
    ],
)
def test_unusable_tables_are_explained(here, columns, keys, complaint):
    with pytest.raises(InputError, match=complaint):
        excel_nn.build("network", data=write(here, **columns), **keys)


def fitted(*steps, y):
    with warnings.catch_warnings(action="ignore"):
        return (make_pipeline(*steps) if len(steps) > 1 else steps[0]).fit(X, y)


def mlp(kind, activation, hidden=(5, 3)):
    return kind(hidden_layer_sizes=hidden, activation=activation, max_iter=60, learning_rate_init=0.02, random_state=0)


EXPORTS = {
    "relu": lambda: fitted(StandardScaler(), mlp(MLPClassifier, "relu"), y=NAMES),
    "binary": lambda: fitted(MinMaxScaler((-2, 3)), mlp(MLPClassifier, "logistic"), y=CLASS // 2 * 7),
    "clipped": lambda: fitted(MinMaxScaler(clip=True), mlp(MLPClassifier, "tanh"), y=CLASS),
    "regressor": lambda: fitted(StandardScaler(with_mean=False), mlp(MLPRegressor, "relu", (6,)), y=X[:, 0] * 1000),
    "linear": lambda: fitted(mlp(MLPRegressor, "identity"), y=X[:, 1]),
    "logistic": lambda: fitted(LogisticRegression(), y=NAMES),
    "logistic-binary": lambda: fitted(
        StandardScaler(with_std=False), LogisticRegression(fit_intercept=False), y=NAMES == "setosa"
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_matches_scikit_learn_in_libreoffice_with_extreme_inputs_too(tmp_path, libreoffice, name):
    estimator = EXPORTS[name]()
    book = opened(libreoffice, excel_nn.from_sklearn(estimator, tmp_path / "model.xlsx").path)
    extremes = (
        np.random.default_rng(0).normal(size=(10, 4)) * 10.0 ** np.array([-300, -9, 1, 2, 3, 6, 9, 15, 40, 99])[:, None]
    )
    rows = np.vstack([X[::5], extremes, np.zeros(4)])
    answers, expected = typed(book, rows), estimator.predict(rows).tolist()
    if hasattr(estimator, "predict_proba"):
        assert answers == [str(each).upper() if isinstance(each, bool) else each for each in expected]
        shares = estimator.predict_proba(rows)
        assert book.values("probabilities")[: shares.size] == pytest.approx(shares.ravel(), rel=0, abs=1e-9)
    else:
        assert answers == pytest.approx(expected, rel=1e-9, abs=1e-9)
    assert problems(book) == []


def test_an_export_is_scored_on_test_rows(tmp_path):
    estimator = EXPORTS["logistic"]()
    made = excel_nn.from_sklearn(estimator, tmp_path, feature_names="abcd", test_x=X[::2], test_y=NAMES[::2], lang="ru")
    assert excel_nn.run(made.path, get=["held_out_accuracy"]) == {
        "held_out_accuracy": pytest.approx(estimator.score(X[::2], NAMES[::2]))
    }


def test_an_export_with_a_rare_class_gets_a_threshold(tmp_path):
    estimator = fitted(LogisticRegression(), y=CLASS == 2)
    path = excel_nn.from_sklearn(estimator, tmp_path, test_x=X[:120], test_y=CLASS[:120] == 2).path
    for threshold in (0.5, 0.9):
        found = np.mean(estimator.predict_proba(X[100:120])[:, 1] >= threshold)
        assert excel_nn.run(path, {"threshold": threshold}, "expected_recall")["expected_recall"][0] == found


def test_test_rows_go_by_their_column_names_and_must_have_no_gaps(tmp_path):
    class Frame(dict):
        columns = property(list)

        def __getitem__(self, names):
            return np.column_stack([self.get(name) for name in names])

    estimator = EXPORTS["logistic"]()
    score = estimator.score(X, NAMES)
    estimator.feature_names_in_ = np.array(list("abcd"), object)
    made = excel_nn.from_sklearn(estimator, tmp_path, test_x=Frame(zip("dcba", X.T[::-1], strict=True)), test_y=NAMES)
    assert made.findings["held_out_accuracy"] == score
    with pytest.raises(InputError, match="no gaps"):
        excel_nn.from_sklearn(EXPORTS["linear"](), tmp_path, test_x=X, test_y=np.where(CLASS, 1, np.nan))
