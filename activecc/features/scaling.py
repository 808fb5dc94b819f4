"""Putting columns of numbers on one scale."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from activecc._arrays import Array

SCALES = {"range": "scaled to 0–1", "standard": "standardised", "none": "as it is"}

# A value this many spreads beyond the central nine tenths does not set the column's range.
_FENCE = 3.0
_FAR_SLOPE = 10.0
_LEARNED = ("median", "low", "spread")


@dataclass(frozen=True, eq=False)
class Scaler:
    """`median`, `low` and `spread` are numbers for one column, or arrays for several."""

    scale: str
    median: Any
    low: Any
    spread: Any

    @classmethod
    def fit(cls, values: Array, scale: str) -> Scaler:
        """`values` may have NaN for gaps, but not only NaN."""
        quantile = np.nanquantile if np.isnan(values).any() else np.quantile
        least, lower, median, upper, most = quantile(values, (0, 0.05, 0.5, 0.95, 1), axis=0)
        reach = np.where(upper > lower, _FENCE * (upper - lower), np.inf)
        low, high = np.maximum(least, lower - reach), np.minimum(most, upper + reach)
        spread = high - low
        if scale == "standard":
            low, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        return cls(scale, median, low, np.where(spread > 0, spread, 1))

    def of_column(self, column: int) -> Scaler:
        return Scaler(self.scale, self.median[column], self.low[column], self.spread[column])

    def state(self) -> dict[str, Any]:
        return {"scale": self.scale} | {name: float(getattr(self, name)) for name in _LEARNED}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Scaler:
        return cls(state["scale"], *np.array([state[name] for name in _LEARNED], float))

    def __call__(self, values: Array) -> Array:
        """The values on the common scale, with the median in each gap."""
        values = np.where(np.isnan(values), self.median, values)
        if self.scale == "none":
            return values
        values = (values - self.low) / self.spread
        if self.scale == "range":
            # Far values keep their order, but one typing error cannot flatten the column.
            inside = values.clip(0, 1)
            beyond = values - inside
            values = inside + np.sign(beyond) * np.log1p(_FAR_SLOPE * np.abs(beyond)) / _FAR_SLOPE
        return values.astype(np.float32)
