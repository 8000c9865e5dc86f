"""What a network and a pipeline have in common: the columns that they read, and what they answer."""

from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from excel_nn.lessons.network.features import Feature
from excel_nn.reference import Floats
from excel_nn.teaching.samples import MAX_CLASSES, ClassLabel, Heading

# In percent. The sheet knows the scores at each.
THRESHOLDS, USUAL_THRESHOLD = range(1, 100), 50


class Subject(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    features: Annotated[list[Feature], Field(min_length=1)]
    target: Heading
    classes: Annotated[list[ClassLabel], Field(max_length=MAX_CLASSES)]
    # The index of the class that is the answer when its probability reaches a threshold, and only then.
    watched: int | None = None

    @property
    def answer_names(self) -> list[str]:
        return [self.target]

    @property
    def share_names(self) -> list[str]:
        """Of the probabilities."""
        return [str(label) for label in self.classes]

    def wanted(self, targets: list[Any]) -> Floats:
        """A column of numbers, or a row for each target with a 1 at its class."""
        if not self.classes:
            return np.array(targets, np.float64)[:, np.newaxis]
        numbers = {label: number for number, label in enumerate(self.classes)}
        return np.eye(len(numbers))[[numbers[target] for target in targets]]
