"""Where the dots and the captions of the report's map go."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.metrics import euclidean_distances

from activecc._arrays import Array
from activecc._text import shorten
from activecc.describe.atlas import Atlas

_WIDTH, _HEIGHT, _MARGIN = 640, 480, 16
_LETTER_WIDTH, _LINE_HEIGHT = 7.6, 15
_MOST_CAPTIONS, _LONGEST_CAPTION = 30, 26


class Dot(NamedTuple):
    row: int
    x: float
    y: float
    opacity: float


class Caption(NamedTuple):
    """`x` and `y` are those of its middle."""

    text: str
    x: float
    y: float

    def overlaps(self, other: Caption) -> bool:
        reach = _half_width(self.text) + _half_width(other.text)
        return abs(self.x - other.x) < reach and abs(self.y - other.y) < _LINE_HEIGHT


@dataclass(frozen=True)
class Chart:
    """`dots` are by cluster id."""

    dots: dict[int, list[Dot]]
    captions: list[Caption]
    radius: float
    width: int = _WIDTH
    height: int = _HEIGHT


def lay_out(atlas: Atlas, labels: Array, confidence: Array, titles: dict[int, str]) -> Chart:
    """A dot for each row of the atlas, and a caption for the first `titles` that find room."""
    downward = np.abs(atlas.points - (0, 1))
    points = _MARGIN + downward * (_WIDTH - 2 * _MARGIN, _HEIGHT - 2 * _MARGIN)
    dots: dict[int, list[Dot]] = {}
    captions: list[Caption] = []
    for cluster, title in titles.items():
        if not (is_member := labels[atlas.rows] == cluster).any():
            continue
        rows, own = atlas.rows[is_member].tolist(), points[is_member]
        dots[cluster] = [
            Dot(row, x, y, round(0.25 + 0.7 * float(confidence[row]), 2))
            for row, (x, y) in zip(rows, own.round(1).tolist(), strict=True)
        ]
        caption = _at_medoid(shorten(title, _LONGEST_CAPTION), own)
        if len(captions) < _MOST_CAPTIONS and not any(map(caption.overlaps, captions)):
            captions.append(caption)
    return Chart(dots, captions, radius=2.6 if len(points) > 500 else 4)


def _at_medoid(text: str, points: Array) -> Caption:
    x, y = points[euclidean_distances(points).sum(axis=1).argmin()]
    return Caption(text, np.clip(x, _half_width(text), _WIDTH - _half_width(text)), y)


def _half_width(text: str) -> float:
    return _LETTER_WIDTH * len(text) / 2
