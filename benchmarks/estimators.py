"""`from_sklearn` on a real table: how far LibreOffice's answers are from each estimator's own, and what a build costs.

    python benchmarks/estimators.py TABLE.csv TARGET [COLUMN TO DROP ...]

Each set-up is fitted on 70% of the rows, or on 700. The workbook then gets unseen rows, of which a quarter have a gap
put in, a quarter an unknown category, and for trees a quarter have every number on one of their thresholds.
"""

import sys
import tempfile
import time
import warnings

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, model_selection, neural_network, tree
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, PolynomialFeatures, StandardScaler

import excel_nn
from excel_nn.engines import OpenBook, start
from excel_nn.xlsx import Package

NUMBERS, TEXTS = make_column_selector(dtype_include="number"), make_column_selector(dtype_exclude="number")


def set_ups(has_classes, is_binary):
    def of(module, stem, **keys):
        return getattr(module, stem + ("Classifier" if has_classes else "Regressor"))(random_state=0, **keys)

    def one_hot(**keys):
        numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
        return make_column_transformer((numbers, NUMBERS), (OneHotEncoder(**keys), TEXTS), sparse_threshold=0)

    def ordinal(numbers="passthrough", unknown=np.nan):
        keys = {"handle_unknown": "use_encoded_value", "unknown_value": unknown, "encoded_missing_value": unknown}
        return make_column_transformer((numbers, NUMBERS), (OrdinalEncoder(**keys), TEXTS))

    def linear():
        return linear_model.LogisticRegressionCV(Cs=3, cv=3) if has_classes else linear_model.RidgeCV()

    yield "linear", make_pipeline(one_hot(drop="if_binary"), linear())
    rare = one_hot(handle_unknown="infrequent_if_exist", min_frequency=20)
    curved = make_pipeline(rare, PCA(5, whiten=True), PolynomialFeatures(), linear())
    yield "search", model_selection.GridSearchCV(curved, {"pca__n_components": [3, 5]}, cv=2)
    network = make_pipeline(one_hot(handle_unknown="ignore"), of(neural_network, "MLP", max_iter=40))
    if not has_classes:
        network = TransformedTargetRegressor(network, func=np.log1p, inverse_func=np.expm1)
    yield "MLP", model_selection.TunedThresholdClassifierCV(network, cv=2) if is_binary else network
    yield "tree", make_pipeline(ordinal(), of(tree, "DecisionTree"))
    yield "forest", make_pipeline(ordinal(), of(ensemble, "RandomForest"))
    yield "extra trees", make_pipeline(ordinal(), of(ensemble, "ExtraTrees", n_estimators=20))
    yield "booster", make_pipeline(ordinal(SimpleImputer(), -1), of(ensemble, "GradientBoosting"))
    yield "histograms", of(ensemble, "HistGradientBoosting")


def thresholds(estimator, x):
    """For each column of numbers."""
    names = NUMBERS(x)
    if hasattr(estimator, "_predictors"):
        nodes = np.concatenate([each.nodes for stage in estimator._predictors for each in stage])
        nodes = nodes[nodes["is_leaf"] == 0]
        columns, cuts = nodes["feature_idx"].astype(int) - len(TEXTS(x)), nodes["num_threshold"]
    else:
        last = estimator[-1] if hasattr(estimator, "steps") else None
        trees = [it.tree_ for it in np.ravel(getattr(last, "estimators_", [last])) if hasattr(it, "tree_")]
        columns, cuts = (np.concatenate([[], *(getattr(it, key) for it in trees)]) for key in ("feature", "threshold"))
    return {name: cuts[(columns == at) & (np.abs(cuts) < 1e30)] for at, name in enumerate(names)}


def hard_rows(estimator, unseen, count):
    rng, rows = np.random.default_rng(0), unseen[:count].astype(object).reset_index(drop=True)
    for name, cuts in thresholds(estimator, unseen).items():
        for row in range(0, count * bool(len(cuts)), 4):
            rows.loc[row, name] = float(f"{rng.choice(cuts):.15g}")
    for row in range(1, count - 1, 4):
        rows.loc[row, rng.choice(rows.columns)] = np.nan
        rows.loc[row + 1, rng.choice(TEXTS(unseen))] = "Atlantis"
    return rows.astype(dict.fromkeys(NUMBERS(unseen), float))


def compared(estimator, rows, book):
    """The greatest difference, and how many rows both refuse. Anything else that differs is an infinite one."""
    book.set("new_samples", rows.astype(object).where(rows.notna(), None).to_numpy())
    worst, refused, has_classes = 0.0, 0, hasattr(estimator, "classes_")
    shares = np.reshape(np.array(book.values("probabilities"), object), (len(rows), -1)) if has_classes else None
    for at, answer in enumerate(book.values("predictions")):
        try:
            (expected,) = estimator.predict(rows[at : at + 1])
        except ValueError:
            worst, refused = worst if str(answer).startswith("(!)") else np.inf, refused + 1
            continue
        if has_classes:
            error = np.abs(estimator.predict_proba(rows[at : at + 1]) - shares[at]).max()
            worst = max(worst, error if answer == expected else np.inf)
        else:
            worst = max(worst, abs(answer - expected) / max(1, abs(expected)))
    return worst, refused


def main(table, target, *dropped):
    warnings.simplefilter("ignore")
    x = pd.read_csv(table).drop(columns=list(dropped)).sample(frac=1, random_state=0)
    y, cut = x.pop(target), min(700, int(0.7 * len(x)))
    x = x.astype({name: int if x[name].dtype == bool else "category" for name in TEXTS(x)})
    with start("libreoffice") as engine, tempfile.TemporaryDirectory() as folder:
        for name, estimator in set_ups(y.nunique() < 10, y.nunique() == 2):
            estimator.fit(x[:cut], y[:cut])
            began = time.perf_counter()
            built = excel_nn.from_sklearn(estimator, folder)
            seconds, book = time.perf_counter() - began, OpenBook(engine, Package.open(built.path))
            rows = hard_rows(estimator, x[cut:], book.size("predictions"))
            worst, refused = compared(estimator, rows, book)
            print(
                f"{name:12} {len(rows)} rows, {refused:2} refused, off by {worst:.0e}; {built.formulas:7,} formulas, "
                f"{built.path.stat().st_size / 1e6:.1f} MB, {seconds:.1f} s",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
