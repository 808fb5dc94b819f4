"""Records as the report lists them."""

from __future__ import annotations

from collections.abc import Iterable

from activecc._arrays import dense
from activecc.describe.descriptions import Describer
from activecc.describe.pictures import as_data_url
from activecc.describe.records import Records
from activecc.describe.weighting import Weighting

_MOST_FIELDS = 8
_PICTURE_PIXELS, _PICTURE_QUALITY = 128, 75


class Examples:
    """`texts` holds a line for each of the `rows`, also where the data is a plain matrix."""

    def __init__(self, describer: Describer, weighting: Weighting, rows: Iterable[int]) -> None:
        self._describer, dataset = describer, describer.dataset
        self._records = Records(dataset, weighting) if dataset else None
        ranked = sorted(describer.scales, key=lambda scale: not weighting.counts(scale.position))
        self._scales = ranked[:_MOST_FIELDS]
        self._files = dataset.source.images.files if dataset and dataset.source.images else []
        self.are_pictures = bool(self._files)
        # A table is read much faster in the order of its rows.
        self.texts = {row: self._text(row) for row in sorted(set(rows))}

    def name(self, row: int) -> str:
        return self._records.name(row) if self._records else f"row {row}"

    def picture(self, row: int) -> str | None:
        return as_data_url(self._files[row], _PICTURE_PIXELS, _PICTURE_QUALITY)

    def _text(self, row: int) -> str:
        if self._records:
            return self._records.digest(row)
        values = dense(self._describer.X[[row]])[0]
        return " · ".join(f"{scale.name}: {values[scale.position]:.4g}" for scale in self._scales)
