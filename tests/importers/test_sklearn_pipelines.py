"""Pipelines as people fit them, against their own predictions in LibreOffice."""

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, linear_model, preprocessing, tree
from sklearn.base import is_classifier
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, TunedThresholdClassifierCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import FeatureUnion
from sklearn.pipeline import make_pipeline as chain
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, StandardScaler
from support import opened, problems

import excel_nn

pytestmark = pytest.mark.filterwarnings("ignore")

_RNG, _COUNT = np.random.default_rng(0), 160
FLATS = pd.DataFrame(
    {
        "note": [f"flat {number}" for number in range(_COUNT)],
        "town": _RNG.choice(
            np.array(["Oral", "Aktau", "NA", "a*", np.nan], object), _COUNT, p=[0.4, 0.3, 0.15, 0.03, 0.12]
        ),
        "area": _RNG.uniform(20, 120, _COUNT).round(1),
        "rooms": _RNG.integers(1, 5, _COUNT),
        "age": np.where(_RNG.random(_COUNT) < 0.2, np.nan, _RNG.uniform(0, 60, _COUNT).round(2)),
        "state": _RNG.choice(["new", "New", "worn"], _COUNT),
        "lift": _RNG.random(_COUNT) < 0.5,
    }
)
PRICE = (FLATS.area * (2 + (FLATS.town == "Oral") + (FLATS.state == "New")) + _RNG.normal(0, 9, _COUNT)).to_numpy()
BAND = np.array(["low", "middle", "high"])[np.digitize(PRICE + 3 * FLATS.age.fillna(50), [220, 330])]
IS_DEAR = np.where(BAND == "high", "dear", "cheap")
NUMBERS, TEXTS = ["age", "area"], ["state", "town"]


def prepared(encoder=None, *numeric, texts=(*TEXTS, "rooms", "lift")):
    numeric = numeric or (SimpleImputer(add_indicator=True), StandardScaler())
    encoder = encoder or OneHotEncoder(handle_unknown="ignore")
    return make_column_transformer((chain(*numeric), NUMBERS), (encoder, list(texts)), sparse_threshold=0)


def gappy():
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan)
    return prepared(encoder, StandardScaler())


def filled_then(encoder, **keys):
    return chain(SimpleImputer(**keys), encoder)


def mlp(kind, **keys):
    return kind(hidden_layer_sizes=(4, 3), max_iter=30, learning_rate_init=0.05, random_state=0, **keys)


def few(kind, **keys):
    return kind(n_estimators=4, random_state=0, **keys)


SET_UPS = {
    "selectors, a remainder and a sparse result": lambda: (
        IS_DEAR,
        ColumnTransformer(
            [
                ("no", "drop", [0]),
                ("texts", OneHotEncoder(drop="first"), make_column_selector("town|state")),
                ("age", SimpleImputer(strategy="median"), slice(4, 5)),
                ("area", "passthrough", np.arange(7) == 2),
                ("none", StandardScaler(), []),
            ],
            remainder=preprocessing.MaxAbsScaler(),
            sparse_threshold=1,
            transformer_weights={"age": 0.1},
        ),
        linear_model.LogisticRegressionCV(Cs=2, cv=2),
    ),
    "infrequent categories": lambda: (
        BAND,
        prepared(OneHotEncoder(handle_unknown="infrequent_if_exist", min_frequency=25, drop="if_binary")),
        "passthrough",
        SelectKBest(k=8),
        GridSearchCV(linear_model.LogisticRegression(), {"C": [0.1, 1]}, cv=2),
    ),
    "filled texts and a whitened projection": lambda: (
        PRICE,
        prepared(
            filled_then(OneHotEncoder(), strategy="constant", fill_value=""),
            SimpleImputer(),
            preprocessing.RobustScaler(),
            texts=TEXTS,
        ),
        FeatureUnion([("axes", PCA(3, whiten=True)), ("lengths", preprocessing.Normalizer("l1"))]),
        preprocessing.PolynomialFeatures(2, interaction_only=True),
        linear_model.RidgeCV(),
    ),
    "codes that must be known": lambda: (
        PRICE,
        prepared(filled_then(OrdinalEncoder(), strategy="most_frequent")),
        preprocessing.Normalizer(),
        TransformedTargetRegressor(linear_model.LassoCV(cv=2), func=np.log1p, inverse_func=np.expm1),
    ),
    "a count, from a logarithm and the target's means": lambda: (
        PRICE,
        prepared(preprocessing.TargetEncoder(), FunctionTransformer(np.log1p), SimpleImputer()),
        preprocessing.Normalizer("max"),
        linear_model.PoissonRegressor(),
    ),
    "two targets": lambda: (
        np.column_stack([PRICE, FLATS.area]),
        prepared(),
        TransformedTargetRegressor(mlp(MLPRegressor), transformer=preprocessing.MinMaxScaler()),
    ),
    "two labels": lambda: (np.column_stack([PRICE > 170, FLATS.rooms > 2]), prepared(), mlp(MLPClassifier)),
    "no probabilities": lambda: (BAND, prepared(), linear_model.RidgeClassifierCV()),
    "one against the rest": lambda: (
        BAND,
        prepared(),
        linear_model.SGDClassifier("log_loss", alpha=0.1, random_state=0),
    ),
    "a tuned threshold": lambda: (
        IS_DEAR,
        TunedThresholdClassifierCV(chain(prepared(), linear_model.LogisticRegression()), cv=2),
    ),
    "a threshold on the first class's sum": lambda: (
        IS_DEAR,
        prepared(),
        FixedThresholdClassifier(
            few(ensemble.GradientBoostingClassifier, loss="exponential"),
            threshold=0.5,
            pos_label="cheap",
            response_method="decision_function",
        ),
    ),
    "a tree with gaps": lambda: (PRICE, gappy(), tree.DecisionTreeRegressor(random_state=0)),
    "a forest whose votes tie": lambda: (IS_DEAR, gappy(), few(ensemble.RandomForestClassifier)),
    "extra trees of two targets": lambda: (
        np.column_stack([PRICE, FLATS.rooms]),
        prepared(),
        few(ensemble.ExtraTreesRegressor, max_depth=6),
    ),
    "a booster, which takes no gap": lambda: (BAND, gappy(), few(ensemble.GradientBoostingClassifier)),
    "histograms with categories": lambda: (
        BAND,
        make_column_transformer(("passthrough", ["area", "town", "age", "rooms", "state"])).set_output(
            transform="pandas"
        ),
        ensemble.HistGradientBoostingClassifier(max_iter=4, min_samples_leaf=5, categorical_features=[1, 3, 4]),
    ),
    "histograms of scaled numbers": lambda: (
        PRICE,
        prepared(),
        ensemble.HistGradientBoostingRegressor(loss="gamma", max_iter=5, max_bins=16, min_samples_leaf=3),
    ),
}


def hard_rows():
    """Whole rows, and then a gap and an unknown value in each column."""
    rows = FLATS.dropna()[:38].astype({"rooms": float, "lift": float, "town": object, "state": object})
    odd = [("town", "Semey"), ("state", "ruined"), ("rooms", 9), ("area", -0.5), ("age", 1e6)]
    for at, (column, value) in enumerate(odd + [(column, np.nan) for column in FLATS]):
        rows.loc[rows.index[at], column] = value
    return rows


@pytest.mark.parametrize("name", SET_UPS)
def test_each_row_is_answered_or_refused_as_the_estimator_does(tmp_path, libreoffice, name):
    y, *steps = SET_UPS[name]()
    kept = FLATS.notna().all(axis=1) if "no gap" in name else slice(None)
    estimator, rows = chain(*steps).fit(FLATS[kept], y[kept]), hard_rows()
    path = excel_nn.from_sklearn(estimator, tmp_path, new_rows=len(rows)).path
    book = opened(libreoffice, path, new_samples=rows.astype(object).where(rows.notna(), None).to_numpy())
    answers = np.array(book.values("predictions"), object).reshape(len(rows), -1)
    is_refused = np.array([str(each).startswith("(!) ") for each in answers[:, 0]])
    for at in np.flatnonzero(is_refused):
        with pytest.raises(ValueError, match=r"NaN|unknown"):
            estimator.predict(rows[at : at + 1])
    expected = estimator.predict(rows[~is_refused]).ravel().tolist()
    close = expected if is_classifier(estimator) else pytest.approx(expected, rel=1e-9, abs=1e-9)
    assert answers[~is_refused].ravel().tolist() == close
    assert ("probabilities" in book.package.names) == hasattr(estimator, "predict_proba")
    if hasattr(estimator, "predict_proba"):
        shares = np.array(book.values("probabilities"), object).reshape(len(rows), -1)
        assert shares[~is_refused].astype(float) == pytest.approx(estimator.predict_proba(rows[~is_refused]), abs=1e-9)
    assert problems(book) == []
