"""The best sum of sigmoids, with no starting values: where to start, and how many to use."""

import math
from collections.abc import Iterator, Sequence
from itertools import count as counting

import numpy as np

from excel_nn.curves.curve import MAX_SIGMOIDS, Curve, coefficient_count
from excel_nn.curves.polish import MOST_SLOPE, Points, Shapes, curves_of, polish
from excel_nn.curves.sample import LEFT_EDGE, Sample, in_batches
from excel_nn.reference import Floats, Integers

# Longer tables are searched in bins, and only the winner is polished on every row.
_BINS = 128
_BEAM = 3
_SHAKEN = 32
_MOST_ROUNDS = 8
# Steps and tolerance for telling starts apart; steps for each sigmoid of the winner, and its tolerance.
_ROUGHLY = 15, 1e-3
_STEPS_EACH, _FINE = 30, 1e-8
# A fit this close, as a share of y's deviation, gains nothing from another sigmoid.
_EXACT = 1e-4

_GENTLE = np.array([(slope, centre) for slope, n in ((2, 3), (5, 5), (12, 9)) for centre in np.linspace(-0.1, 1.1, n)])


def _binned(sample: Sample) -> tuple[Floats, Floats, Floats]:
    """A bin holds few rows and is narrow, so neither a crowd nor a sparse tail is blurred."""
    position, means, weights = sample.position, sample.means, sample.weights
    if len(position) <= 2 * _BINS:
        return position, means, weights
    by_rank = np.arange(len(position)) * _BINS // len(position)
    by_width = np.floor(np.maximum(sample.units.scaled_x(position), -1) * _BINS)
    bins: Integers = np.unique(by_rank + by_width, return_inverse=True)[1]
    total = np.bincount(bins, weights).astype(np.float64)
    return np.bincount(bins, position * weights) / total, np.bincount(bins, means * weights) / total, total


def _scaled(sample: Sample, position: Floats, means: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    position, means, weights = sample.pinned(position, means, weights)
    return sample.units.scaled_x(position), sample.units.scaled_y(means), weights


def _restored(sample: Sample, scaled: Curve) -> Curve:
    return sample.snapped(sample.units.restored(scaled, sample.model.log_x))


def _candidates(position: Floats) -> tuple[Shapes, list[slice]]:
    """Single sigmoids in families: gentle ones, and ones that rise within 1, 2, 4 ... neighbouring points.

    Rows of positions give rows of candidates.
    """
    edges = np.maximum(position, LEFT_EDGE)
    families = [tuple(np.broadcast_to(each, (*edges.shape[:-1], len(each))) for each in _GENTLE.T)]
    for width, signal in [(1, 16), (2, 10), *((2**power, 5) for power in range(1, int(math.log2(edges.shape[-1]))))]:
        stride = max(1, width // 2)
        low, high = edges[..., :-width:stride], edges[..., width::stride]
        centres = edges[..., 1:-1] if signal == 10 else (low + high) / 2
        span = 2 * np.minimum(high - centres, centres - low)
        families.append((signal / np.maximum(span, signal / MOST_SLOPE), centres))
    ends = np.cumsum([slopes.shape[-1] for slopes, _ in families]).tolist()
    shapes = Shapes(*(np.concatenate(each, axis=-1) for each in zip(*families, strict=True)))
    return shapes, list(map(slice, [0, *ends], ends))


def _unit_length(columns: Floats) -> Floats:
    return np.asarray(columns / np.sqrt(np.vecdot(columns, columns) + 1e-18)[..., np.newaxis])


def best_of_each(samples: Sequence[Sample], count: int) -> list[Curve]:
    """Single sigmoids on short samples are searched for all at once, as a plate of hundreds needs."""

    def fitted(batch: list[int]) -> list[Curve]:
        alike = [samples[index] for index in batch]
        if count > 1 or len(alike) == 1 or len(alike[0].position) > 2 * _BINS:
            return [Search(sample).best(count) for sample in alike]
        rows = (_scaled(sample, sample.position, sample.means, sample.weights) for sample in alike)
        points = Points(*map(np.array, zip(*rows, strict=True)))
        candidates, families = _candidates(points.position[:, : len(alike[0].position)])
        columns = _unit_length(points.centred(candidates.columns(points.position)[1]))
        gains = np.abs(np.vecdot(columns, points.target[:, np.newaxis]))
        chosen = np.column_stack([family.start + gains[:, family].argmax(axis=1) for family in families]).ravel()
        owners = np.arange(len(alike)).repeat(len(families))
        starts = candidates.take((owners[:, np.newaxis], chosen[:, np.newaxis]))
        ranked, _ = polish(points.take(owners), starts, *_ROUGHLY, contests=len(alike))
        best, _ = polish(points, ranked.take(slice(None, None, len(families))), _STEPS_EACH, _FINE, len(alike))
        return list(map(_restored, alike, curves_of(points, best)))

    return in_batches(samples, fitted)


def _joined(parts: list[Shapes], axis: int = 0) -> Shapes:
    return Shapes(*(np.concatenate(each, axis) for each in zip(*parts, strict=True)))


def _extended(kept: Shapes, additions: Shapes) -> Shapes:
    repeated = kept.take(np.zeros(len(additions.slopes), int))
    return _joined([repeated, additions], axis=1)


class Search:
    """Fits one sigmoid, then two, and so on; each sum grows out of the best smaller ones."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.rows = sample, len(sample.y)
        self.points = Points(*_scaled(sample, sample.position, sample.means, sample.weights))
        bins = _binned(sample)
        self.coarse = Points(*_scaled(sample, *bins))
        self.candidates, self.families = _candidates(self.coarse.position[: len(bins[0])])
        self.columns = self.coarse.centred(self.candidates.columns(self.coarse.position)[1])

    def _unexplained(self, kept: Shapes) -> Floats:
        """Each candidate less what the kept sigmoids can do, at unit length."""
        rest = self.columns
        if kept.slopes.size:
            basis = np.linalg.qr(self.coarse.centred(kept.columns(self.coarse.position)[1][0]).T).Q
            rest = rest - rest @ basis @ basis.T
        return _unit_length(rest)

    def _with_one_more(self, kept: Shapes) -> Shapes:
        """The most helpful of each family."""
        gains = np.abs(self._unexplained(kept) @ self.coarse.target)
        chosen = [family.start + gains[family].argmax() for family in self.families]
        return _extended(kept, self.candidates.take(np.array(chosen)[:, np.newaxis]))

    def _with_two_more(self, kept: Shapes) -> Shapes:
        """A hump needs two sigmoids of which neither helps alone. The best pair led by each family."""
        rest = self._unexplained(kept)
        alone, overlap = rest @ self.coarse.target, rest @ rest.T
        gains = alone[:, np.newaxis] ** 2 + (alone - overlap * alone[:, np.newaxis]) ** 2 / (1 + 1e-6 - overlap**2)
        partners, best = gains.argmax(axis=1), gains.max(axis=1)
        leaders = np.array([family.start + best[family].argmax() for family in self.families])
        return _extended(kept, self.candidates.take(np.column_stack([leaders, partners[leaders]])))

    def _scattered(self, near: Shapes, rng: "np.random.Generator") -> Shapes:
        """The same sigmoids shaken, some of them moved to a random place."""
        size = _SHAKEN, near.slopes.shape[1]
        slopes = np.minimum(near.slopes, 4 * len(self.coarse.y)) * np.exp(rng.normal(0, 0.5, size))
        centres = np.clip(near.centres + rng.normal(size=size) / slopes, -0.2, 1.2)
        smooth = np.r_[self.families[0], self.families[min(4, len(self.families) - 1)].start : len(self.columns)]
        elsewhere, moves = self.candidates.take(rng.choice(smooth, size)), rng.random(size) < 1.5 / size[1]
        return Shapes(np.where(moves, elsewhere.slopes, slopes), np.where(moves, elsewhere.centres, centres))

    def _beam(self, starts: list[Shapes]) -> tuple[Shapes, Floats]:
        """The best few that differ."""
        shapes, errors = polish(self.coarse, _joined(starts), 40, 1e-5)
        different = np.flatnonzero(np.diff(errors, prepend=-1) > 2e-3 * errors)[:_BEAM]
        return polish(self.coarse, shapes.take(different), 100, 1e-6)

    def _levels(self) -> Iterator[Shapes]:
        """The best one sigmoid, the best two, and so on."""
        smaller = Shapes(np.empty((1, 0)), np.empty((1, 0)))
        beam, _ = polish(self.coarse, self._with_one_more(smaller), *_ROUGHLY)
        yield beam.take([0])
        rng = np.random.default_rng(0)
        for count in counting(2):
            starts = [self._with_one_more(beam.take([index])) for index in range(len(beam.slopes))][:_BEAM]
            starts.append(self._with_two_more(smaller))
            smaller, (beam, errors) = beam.take([0]), self._beam(starts)
            in_vain = 0
            for _ in range(_MOST_ROUNDS):
                before, shaken = errors[0], beam.take([in_vain % len(errors)])
                others = [shaken.take((slice(None), np.arange(count) != index)) for index in range(count)]
                beam, errors = self._beam([beam, self._scattered(shaken, rng), *map(self._with_one_more, others)])
                in_vain = in_vain + 1 if errors[0] > 0.998 * before else 0
                if in_vain == min(count - 1, _BEAM) or errors[0] < _EXACT**2:
                    break
            yield beam.take([0])

    def _finished(self, start: Shapes) -> Curve:
        shape, _ = polish(self.points, start, min(100, _STEPS_EACH * start.slopes.size), _FINE)
        return self._curve(shape)

    def _curve(self, shape: Shapes) -> Curve:
        return _restored(self.sample, curves_of(self.points, shape)[0])

    def best(self, count: int) -> Curve:
        shape = next(shape for shape in self._levels() if shape.slopes.size == count)
        return self._finished(shape)

    def best_of_any_count(self) -> Curve:
        """Add sigmoids until two in a row fail to lower the criterion."""
        # Rows that repeat an x say less about the curve's shape.
        evidence = math.sqrt(self.rows * len(self.points.y))
        most = min(MAX_SIGMOIDS, (math.floor(evidence) - 3) // 3, (len(self.points.y) - 2) // 3)
        if most <= 1:
            return self.best(1)
        tried: list[tuple[float, int, Shapes]] = []
        for count, start in zip(range(1, most + 1), self._levels(), strict=False):
            # Enough to compare counts by; only the winner is finished.
            shape, _ = polish(self.points, start, 3, 1 / self.rows)
            error = self.sample.misfit(self._curve(shape)) / self.sample.weights.sum() / self.sample.units.y_unit**2
            tried.append((_criterion(error, count, self.rows, evidence), count, shape))
            if count - min(tried)[1] == 2 or error < _EXACT**2:
                break
        return self._finished(min(tried)[2])


def _criterion(mean_square: float, count: int, rows: int, evidence: float) -> float:
    """Schwarz's criterion (BIC), with the correction that short tables need."""
    unknowns = coefficient_count(count)
    # A centre is searched for all along x, so it fits more noise than other coefficients do, and costs two more.
    penalty = (unknowns * evidence / (evidence - unknowns - 1) + 2 * count) * math.log(rows)
    return rows * math.log(max(mean_square, _EXACT**2)) + penalty
