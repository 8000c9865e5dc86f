"""A blueprint as text that any application keeps as it is: JSON and 64-bit numbers, compressed, in Base64."""

import base64
import json
import zlib
from dataclasses import asdict
from typing import Any

import numpy as np

from excel_nn.sheet.places import Places
from excel_nn.sheet.rules import Anything, Choice, NumberOrNothing, Options, Rule, Switch
from excel_nn.sheet.shapes import Cover, Shape
from excel_nn.teaching.blueprint import Asked, Blueprint, Placed
from excel_nn.xlsx import Area
from excel_nn.xlsx.charts import Plot, Plotted
from excel_nn.xlsx.package import MAX_UNPACKED_BYTES

# These words are part of the format, and so stay when a class is renamed.
_RULES: dict[str, type[Rule]] = {
    "number": Rule,
    "switch": Switch,
    "options": Options,
    "number or nothing": NumberOrNothing,
    "anything": Anything,
}


_COVERS_IN_FORMAT_3: dict[object, Cover] = {True: "guard", False: "none"}


def _rule_as_json(rule: Rule | Choice) -> dict[str, Any]:
    if isinstance(rule, Choice):
        return asdict(rule)
    columns = {"columns": list(map(_rule_as_json, rule.columns))} if isinstance(rule, Anything) else {}
    words = {"words": rule.words} if isinstance(rule, Options) else {}
    kind = next(word for word, each in _RULES.items() if each is type(rule))
    return {"kind": kind, "low": rule.low, "high": rule.high, "whole": rule.whole, **columns, **words}


def _rule(keys: dict[str, Any]) -> Any:
    if "kind" not in keys:
        return Choice(keys["name"], tuple(keys["labels"]))
    columns = {"columns": tuple(map(_rule, keys["columns"]))} if "columns" in keys else {}
    words = {"words": tuple(keys["words"])} if "words" in keys else {}
    return _RULES[keys["kind"]](keys["low"], keys["high"], keys["whole"], **columns, **words)


def _steps(places: Places) -> Places:
    """Down a table that is filled they repeat, and so take almost no room."""
    return np.diff(places, prepend=0)


def packed(blueprint: Blueprint, spec_digest: str) -> str:
    numbers, texts, coarse = blueprint.numbers, blueprint.texts, blueprint.coarse
    header = {
        "spec": spec_digest,
        "sheets": blueprint.sheets,
        "names": blueprint.names,
        "shapes": [(shape.text, shape.cover, *shape.corners.shape) for shape in blueprint.shapes],
        "numbers": len(numbers.places),
        "texts": texts.values.tolist(),
        "coarse": len(coarse.places),
        "plots": blueprint.plots,
        "inputs": {name: (_rule_as_json(rule), shape, copy) for name, (rule, shape, copy) in blueprint.inputs.items()},
        "results": blueprint.results,
        "iterates": blueprint.iterates,
    }
    tables = [np.vstack([shape.places, shape.corners.T]) for shape in blueprint.shapes]
    arrays = [*map(_steps, [*tables, numbers.places, texts.places, coarse.places]), coarse.values]
    body = np.concatenate([*map(np.ravel, arrays), numbers.values.view(np.int64)]).astype("<i8").tobytes()
    return base64.b64encode(zlib.compress(json.dumps(header).encode() + b"\n" + body)).decode()


def unpacked(text: str) -> tuple[Blueprint, str]:
    """With the digest of the spec that it belongs to. Raises ValueError if the text has been altered."""
    inflater = zlib.decompressobj()
    try:
        content = inflater.decompress(base64.b64decode(text, validate=True), MAX_UNPACKED_BYTES)
        # The stream ends with a checksum.
        if not inflater.eof or inflater.unused_data:
            raise ValueError("it is cut short, or runs on")
        head, _, body = content.partition(b"\n")
        header = json.loads(head)
        return _blueprint(header, np.frombuffer(body, "<i8")), header["spec"]
    except (zlib.error, LookupError, TypeError) as error:
        raise ValueError(error) from error


def _blueprint(header: dict[str, Any], body: Places) -> Blueprint:
    sizes = [count * (1 + slots) for _, _, count, slots in header["shapes"]]
    sizes += header["numbers"], len(header["texts"]), header["coarse"], header["coarse"]
    *tables, number_steps, text_steps, coarse_steps, decimals, numbers = np.split(body, np.cumsum(sizes))
    shapes = []
    for (text, cover, count, _), steps in zip(header["shapes"], tables, strict=True):
        table = steps.reshape(-1, count).cumsum(axis=1)
        shapes.append(Shape(text, table[0], table[1:].T, _COVERS_IN_FORMAT_3.get(cover, cover)))
    return Blueprint(
        header["sheets"],
        {name: Area(*area) for name, area in header["names"].items()},
        shapes,
        Placed(number_steps.cumsum(), numbers.view("<f8")),
        Placed(text_steps.cumsum(), np.array(header["texts"], object)),
        Placed(coarse_steps.cumsum(), decimals),
        [
            Plot(
                title,
                [Plotted(name if isinstance(name, str) else Area(*name), Area(*x), Area(*y)) for name, x, y in series],
            )
            for title, series in header["plots"]
        ],
        {name: Asked(_rule(rule), tuple(shape), Area(*copy)) for name, (rule, shape, copy) in header["inputs"].items()},
        header["results"],
        header["iterates"],
    )
