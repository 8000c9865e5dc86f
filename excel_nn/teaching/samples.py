"""The keys that every classifier's spec has, and their limits."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, StrictInt, ValidationInfo

from excel_nn.sheet import Rule
from excel_nn.tables import Labelled, Limits, Table, labelled
from excel_nn.teaching.lesson import LISTED, RECTANGULAR, FromTable, Lesson, Name, obeying, one_each

MEASUREMENT = Rule(-1e15, 1e15)
SEED = Rule(0, 1e9, whole=True)

MAX_ROWS = 10_000
MAX_FEATURES = 1_000
MAX_CLASSES = 200
MAX_MEASUREMENTS = 200_000


def _within_limits(rows: Any) -> Any:
    width = len(rows[0])
    if len(rows) > MAX_ROWS or width > MAX_FEATURES or len(rows) * width > MAX_MEASUREMENTS:
        raise ValueError(
            f"{len(rows):,} rows of {width:,} features are too many. The limits are {MAX_ROWS:,} rows, "
            f"{MAX_FEATURES:,} features and {MAX_MEASUREMENTS:,} numbers in all"
        )
    return rows


def _per_sample(values: list[Any], info: ValidationInfo) -> list[Any]:
    one_each(values, info.data.get("samples"), "sample")
    return values


def _per_feature(values: list[Any], info: ValidationInfo) -> list[Any]:
    one_each(values, info.data.get("samples", [None])[0], "feature")
    return values


def _shortened(name: Any) -> Any:
    """A survey's whole question will not fit a header; its two ends tell it from the others."""
    return f"{name[:26]}…{name[-13:]}" if isinstance(name, str) and len(name) > 40 else name


PER_SAMPLE = AfterValidator(_per_sample)
PER_FEATURE = AfterValidator(_per_feature)

Measurement = Annotated[float, obeying(MEASUREMENT)]
Samples = Annotated[list[list[Measurement]], Field(min_length=2), RECTANGULAR, AfterValidator(_within_limits)]
Point = Annotated[list[Measurement], LISTED, PER_FEATURE]
Heading = Annotated[Name, BeforeValidator(_shortened)]
FeatureNames = Annotated[list[Heading], PER_FEATURE]
ClassLabel = Name | StrictInt


class Classifier(Lesson):
    """A lesson that can learn from a table of labelled samples."""

    limits = Limits(MAX_ROWS, MAX_FEATURES, MAX_MEASUREMENTS, "The network template takes more.")
    takes_any_table = True

    @classmethod
    def from_table(cls, table: Table, target: str, features: list[str]) -> FromTable:
        data = labelled(table, target, features)
        return FromTable(*cls.keys_from(data), data.selection)

    @classmethod
    def keys_from(cls, data: Labelled) -> tuple[dict[str, Any], dict[str, Any]]:
        """The filled and the automatic keys."""
        raise NotImplementedError
