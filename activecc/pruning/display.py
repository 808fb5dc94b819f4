"""A pruning's result as a notebook shows it."""

from __future__ import annotations

import pandas as pd

from activecc._arrays import Array
from activecc._html import render
from activecc.pruning.reasons import Reason

_LISTED_ANNOTATORS = 10


def as_html(
    n_kept: int, n_dropped: int, worst: list[Reason], suspicion: Array, annotators: pd.DataFrame
) -> str:
    """`suspicion` holds that of each of the `worst`."""
    return render(
        "pruning.html",
        n_kept=n_kept,
        n_dropped=n_dropped,
        suspects=list(zip(worst, suspicion, strict=True)),
        annotators=list(annotators.head(_LISTED_ANNOTATORS).itertuples()),
        n_annotators=len(annotators),
    )
