"""A group has one colour, wherever it is shown."""

from __future__ import annotations

import colorsys

_FIRST = (
    *("#2f6fde", "#e8872b", "#2aa36b", "#d6455d", "#8b5cd6"),
    *("#17a9bd", "#c9a400", "#d95fb4", "#8a6242", "#7a9a2e"),
)
_GOLDEN_TURN = 0.382  # keeps the hues of successive ids far apart


def colour(cluster: int) -> str:
    """The colour of a cluster id, as #rrggbb."""
    if cluster < len(_FIRST):
        return _FIRST[cluster]
    shades = colorsys.hls_to_rgb(cluster * _GOLDEN_TURN % 1, 0.4 + cluster % 3 / 10, 0.55)
    return "#" + bytes(round(255 * shade) for shade in shades).hex()
