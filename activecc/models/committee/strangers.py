"""New rows that fit no group: those with hardly any old rows around them."""

from __future__ import annotations

from activecc._arrays import Array
from activecc.models.committee.geometry import Geometry


def find_strangers(geometry: Geometry, is_new: Array) -> list[Array]:
    return []
