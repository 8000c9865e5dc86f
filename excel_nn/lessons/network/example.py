"""The made-up fruit that the network learns when it is given no table."""

from typing import Any

import numpy as np

from excel_nn.locales import _

_EACH = 40


def made_up_fruit() -> dict[str, Any]:
    """As keys of the template, in the language being spoken."""
    rng = np.random.default_rng(0)
    green, red, yellow = _("green"), _("red"), _("yellow")
    kinds = [
        (_("apple"), 7.4, 7.0, [green, red, red, yellow]),
        (_("lemon"), 5.8, 7.8, [yellow, yellow, yellow, green]),
        (_("pear"), 6.6, 8.8, [green, green, yellow, red]),
    ]
    samples, targets = [], []
    for name, usual_width, usual_height, colours in kinds * _EACH:
        width, height = rng.normal([usual_width, usual_height], [0.35, 0.45]).round(1).tolist()
        samples.append([width, height, round(0.44 * width**2 * height * rng.normal(1, 0.04)), colours[rng.integers(4)]])
        targets.append(name)
    names = [_("width, cm"), _("height, cm"), _("mass, g"), _("colour")]
    return {"samples": samples, "targets": targets, "feature_names": names, "target_name": _("Fruit")}
