"""`from_sklearn`: exact splits, messages, refusals, scores, and a workbook's life without its estimator."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.datasets import load_iris
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier, RandomForestRegressor
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    OneHotEncoder,
    PolynomialFeatures,
    QuantileTransformer,
    StandardScaler,
)
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support import opened, problems, quickly, tampered

import excel_nn
from excel_nn import InputError, VerificationError
from excel_nn.importers.estimators.trees import boundaries
from excel_nn.lessons.network.pipeline.preparing import Scale
from excel_nn.lessons.network.pipeline.trees import in_two_parts
from excel_nn.sheet.formula import stored_number
from excel_nn.xlsx import Package

pytestmark = pytest.mark.filterwarnings("ignore")

X, CLASS = load_iris(return_X_y=True)
SHOPS = pd.DataFrame(
    {"id": range(60), "town": ["Oral", "Aktau", "Semey"] * 20, "floor": [1, 2] * 30, "area": X[:60, 0]}
)


@given(st.floats(-1e38, 1e38).filter(lambda it: abs(it) > 1e-100), st.sampled_from([np.float32, np.float64]))
def test_a_split_in_two_cells_parts_neighbouring_doubles(threshold, precision):
    (edge,) = boundaries(lambda x: x, np.array([threshold]), precision)
    first, rest = in_two_parts(edge)
    assert (first, rest) == (stored_number(first), stored_number(rest))
    for x in (np.nextafter(edge, -np.inf), edge, np.nextafter(edge, np.inf), threshold, 0.0):
        assert (x - first <= rest) == (float(precision(x)) <= threshold)


@pytest.mark.parametrize("kind", ["float32", "float64"])
def test_rows_on_and_beside_thresholds_go_the_estimators_way(tmp_path, engine, kind):
    x = np.array([-7.3, -0.1, 0.1, 0.3, 0.7, 8.1, 9.7, 9.9, 91234.5, 98765.4])[:, np.newaxis]
    if kind == "float32":
        model = DecisionTreeRegressor().fit(x, range(10))
        cuts = model.tree_.threshold[model.tree_.feature == 0]
        single = cuts.astype(np.float32)
        cuts = np.concatenate(
            [cuts, *((single + np.nextafter(single, to).astype(float)) / 2 for to in np.float32([-1e9, 1e9]))]
        )
    else:
        model = HistGradientBoostingRegressor(max_iter=1, min_samples_leaf=1).fit(x, range(10))
        cuts = (x[1:, 0] + x[:-1, 0]) / 2
    last_digit = 10 ** (np.floor(np.log10(np.abs(cuts) + 1e-9)) - 14)
    rows = [[stored_number(it)] for step in (-1, 0, 1) for it in cuts + step * last_digit]
    book = opened(engine, excel_nn.from_sklearn(model, tmp_path, new_rows=len(rows)).path, new_samples=rows)
    assert book.values("predictions") == pytest.approx(model.predict(rows), abs=1e-9)


def shops(handle_unknown="error"):
    steps = make_column_transformer(
        (make_pipeline(SimpleImputer(), FunctionTransformer(np.log)), ["area"]),
        (OneHotEncoder(handle_unknown=handle_unknown), ["town", "floor"]),
    )
    return make_pipeline(steps, Ridge()).fit(SHOPS, X[:60, 1])


def test_a_row_without_an_answer_says_why_and_an_odd_one_has_a_remark(tmp_path):
    rows = [[1, "Taraz", 1, 5], [2, "Oral", 7, 5], [3, None, 1, 5], [4, "Oral", 1, "big"], [5, "Oral", 1, -1]]
    rows += [["any", " oral", 2, None]]
    strict, lenient = (excel_nn.from_sklearn(shops(it), tmp_path / it).path for it in ("error", "ignore"))
    *messages, answer, blank = excel_nn.run(strict, {"new_samples": rows}, ["predictions"])["predictions"][:7]
    reasons = ["Unknown: town", "Unknown: floor", "Missing: town", "Not a number: area", "Out of the model's range"]
    assert (messages, blank) == ([f"(!) {reason}" for reason in reasons], "")
    assert answer == pytest.approx(shops().predict(pd.DataFrame([[0, "Oral", 2, np.nan]], columns=SHOPS.columns))[0])
    remarks = excel_nn.run(lenient, {"new_samples": rows}, ["remarks"])["remarks"][:6]
    assert remarks == ["Unknown: town. ", "Unknown: floor. ", "Missing: town. ", "", "", "Missing: area. "]


def test_it_is_scored_checked_and_rebuilt_without_scikit_learn(here):
    model = make_pipeline(SimpleImputer(), RandomForestClassifier(3, random_state=0)).fit(X[::2], CLASS[::2])
    gappy = np.where(np.eye(75, 4), np.nan, X[1::2])
    made = excel_nn.from_sklearn(model, "old.xlsx", test_x=gappy, test_y=CLASS[1::2], lang="kk")
    assert made.findings["held_out_accuracy"] == made.findings["scores"]["expected"]["value"]
    assert made.findings["held_out_accuracy"] == model.score(gappy, CLASS[1::2])
    script = (
        "import sys; sys.modules['sklearn'] = sys.modules['pandas'] = None; import excel_nn;"
        "excel_nn.build('old.xlsx', 'new.xlsx', lang='ru', new_rows=12);"
        "assert all(excel_nn.check(it).passed for it in ('old.xlsx', 'new.xlsx'))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert quickly(here / "new.xlsx", new_samples=X[::13]).values("predictions") == model.predict(X[::13]).tolist()
    (here / "bad.xlsx").write_bytes(tampered(Package.open(made.path), "probabilities", lambda it: f"0.5+0*{it}").zip())
    assert not excel_nn.check("bad.xlsx").passed


def test_a_rare_class_gets_a_threshold_to_move_unless_the_estimator_has_its_own(tmp_path):
    is_rare, keys = X[:, 1] > 3.6, {"test_x": X, "force": True}
    model = LogisticRegression().fit(X, is_rare)
    path = excel_nn.from_sklearn(model, tmp_path, test_y=is_rare, **keys).path
    book = quickly(path, new_samples=X[:50], threshold=0.2)
    assert book.values("predictions") == ["TRUE" if it >= 0.2 else "FALSE" for it in model.predict_proba(X[:50])[:, 1]]
    assert problems(book) == []
    fixed = FixedThresholdClassifier(model, threshold=0.03)
    made = excel_nn.from_sklearn(fixed, tmp_path, test_y=is_rare, **keys)
    assert "threshold" not in Package.open(made.path).names
    assert made.findings["scores"]["expected"]["value"] == pytest.approx(np.mean(fixed.predict(X) == is_rare))


def test_edited_weights_are_followed(tmp_path):
    model = make_pipeline(StandardScaler(), MLPClassifier((3,), max_iter=5, random_state=0)).fit(X, CLASS == 1)
    path = excel_nn.from_sklearn(model, tmp_path).path
    model[-1].coefs_[0], model[-1].intercepts_[0] = np.ones((4, 3)), np.ones(3)
    book = quickly(path, new_samples=X[::3], weights_1=np.ones((3, 5)))
    assert book.values("probabilities") == pytest.approx(model.predict_proba(X[::3]).ravel())
    assert (book.size("weights_2"), problems(book)) == (2 * 4, [])


def test_steps_that_differ_from_the_estimator_write_nothing(tmp_path):
    model = LinearRegression().fit(X, CLASS)
    model.predict = lambda rows: rows @ model.coef_ + model.intercept_ + 1e-7
    with pytest.raises(VerificationError, match="the estimator gives"):
        excel_nn.from_sklearn(model, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_formulas_that_are_wrong_only_on_other_rows_write_nothing(tmp_path, monkeypatch):
    # The row that the workbook comes with is at the centre.
    monkeypatch.setattr(
        Scale, "formulas", lambda self, given, figures, work: work.results(0 * work.cells(given), self.names)
    )
    with pytest.raises(VerificationError, match="disagree with NumPy"):
        excel_nn.from_sklearn(make_pipeline(StandardScaler(), Ridge()).fit([[1], [3]], [0, 1]), tmp_path)


class Homemade(LogisticRegression):
    pass


def _many_strangers():
    columns = make_column_transformer((KNNImputer(), [0]), (make_pipeline(FunctionTransformer(np.sin), KMeans(2)), [1]))
    return make_pipeline(columns, SVC()).fit(X, CLASS)


def _noise(rows):
    return np.random.default_rng(0).normal(size=(rows, 1)), np.random.default_rng(1).normal(size=rows)


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (_many_strangers, r"cannot export KNNImputer, FunctionTransformer\(sin\), KMeans, SVC\."),
        (lambda: Homemade().fit(X, CLASS), "Homemade"),
        (dict, "cannot export builtins.dict"),
        (MLPClassifier, "the MLPClassifier has not been fitted"),
        (lambda: GridSearchCV(Ridge(), {}), "the GridSearchCV has not been fitted"),
        (lambda: GridSearchCV(Ridge(), {}, refit=False).fit(X, CLASS), "refit=False"),
        (
            lambda: TransformedTargetRegressor(transformer=QuantileTransformer()).fit(X, CLASS),
            "Transformer of the target",
        ),
        (lambda: DecisionTreeClassifier().fit(X, np.eye(3)[CLASS]), "with several targets"),
        (lambda: RandomForestRegressor(30).fit(*_noise(3000)), "nodes in its trees, and the limit is 100,000"),
        (lambda: make_pipeline(PolynomialFeatures(11), Ridge()).fit(X, CLASS), "1,365 polynomial features"),
        (lambda: make_pipeline(OneHotEncoder(), Ridge()).fit(*_noise(201)), "201 categories of 'x1'"),
        (lambda: make_pipeline(OneHotEncoder(), Ridge()).fit([["a\tb"], ["c"]], [0, 1]), "control characters"),
    ],
)
def test_anything_else_is_refused_by_name(tmp_path, make, complaint):
    with pytest.raises(InputError, match=complaint):
        excel_nn.from_sklearn(make(), tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_test_row_that_the_estimator_refuses_is_named(tmp_path):
    with pytest.raises(InputError, match="row 2 of test_x has 'Taraz' in 'town'"):
        excel_nn.from_sklearn(shops(), tmp_path, test_x=SHOPS.replace("Aktau", "Taraz"), test_y=X[:60, 1])
