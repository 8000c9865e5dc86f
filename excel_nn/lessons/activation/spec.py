"""The keys of `activation`, and what NumPy expects of its sheets."""

from typing import Annotated

import numpy as np

from excel_nn.reference import activations
from excel_nn.sheet import Rule
from excel_nn.teaching.lesson import Inputs, Practised, Results, obeying

EDGE = 6
SIGNAL = Rule(-EDGE, EDGE)
STEEPNESS = Rule(0.01, 100)
SIGNALS = [tenths / 10 for tenths in range(-10 * EDGE, 10 * EDGE + 1)]


class Activation(Practised):
    signal: Annotated[float, obeying(SIGNAL)]
    threshold: Annotated[float, obeying(SIGNAL)]
    steepness: Annotated[float, obeying(STEEPNESS)]

    def expect(self, inputs: Inputs) -> Results:
        results: Results = {}
        for kind, signal in {"values": np.array(SIGNALS), "output": inputs["signal"]}.items():
            results[f"step_{kind}"] = activations.step(signal, inputs["threshold"])
            for name in ("sigmoid", "tanh", "relu"):
                function = activations.ACTIVATIONS[name].of
                results[f"{name}_{kind}"] = function(inputs["steepness"] * (signal - inputs["threshold"]))
        return results


SPEC = Activation
