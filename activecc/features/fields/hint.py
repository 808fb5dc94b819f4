"""Whether data that is about to be sorted into groups looks like a list with duplicates."""

from __future__ import annotations

import zlib

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from activecc.features.dataset import Dataset
from activecc.features.fields.spelling import words
from activecc.io.tables import Column
from activecc.io.tables.cells import id_text

_ROWS, _COLUMNS, _CHARACTERS = 1200, 20, 200
_KEY_LETTERS = 10
_VARIED = 0.1  # distinct values to a row, in a column that may name things
# A row has a twin if its cosine with one row is so much higher than that with the rows around it.
_LEAD, _AROUND = 0.7, 1 / 30
_FEWEST_ROWS, _FEWEST_WORDS, _FEWEST_TWINS, _LEAST_SHARE = 10, 2, 4, 0.06


def duplicates_hint(dataset: Dataset, option: str) -> str:
    """One sentence that names the `option`, or "". Whoever has set that either way needs none."""
    if dataset.options.duplicates is not None or dataset.features is None:
        return ""
    sentence = "Many rows look like copies of others: to find duplicates, and not groups, pass {}."
    return sentence.format(option) if _has_twins(dataset) else ""


def _has_twins(dataset: Dataset) -> bool:
    """Judged on a sample. Rows of one class are alike by degrees; copies are alike beyond that."""
    kinds = ("text", "category", "date", "number")
    columns = [column for column in dataset.fields if dataset.kind(column) in kinds][:_COLUMNS]
    worded = (column for column in columns if dataset.kind(column) in kinds[:2])
    variety = {column: len(set(map(id_text, column.sample(_ROWS)))) for column in worded}
    names = [column for column, n in variety.items() if n > _VARIED * min(len(dataset), _ROWS)]
    if not names or len(dataset) < _FEWEST_ROWS:
        return False
    rows = _sample(max(names, key=variety.__getitem__))
    cells = {c: np.array([id_text(c[row])[:_CHARACTERS] for row in rows], object) for c in columns}
    records = words([*map(" ".join, zip(*cells.values(), strict=True))])
    is_telling = np.array([len(record.split()) >= _FEWEST_WORDS for record in records])
    if not is_telling.any():
        return False
    vectors = TfidfVectorizer(analyzer=str.split, binary=True).fit_transform(records)
    cosines = (vectors @ vectors.T).toarray()
    np.fill_diagonal(cosines, 0)
    nearest, best = cosines.argmax(axis=1), cosines.max(axis=1)
    around = np.sort(cosines)[:, -max(6, int(_AROUND * len(rows)))]
    has_twin = is_telling & (best - around > _LEAD)
    if len(names) == 1:  # two orders of one product are no copies, unless all else agrees too
        has_twin &= (cells[names[0]] != cells[names[0]][nearest]) | np.isclose(best, 1)
    return bool(has_twin.sum() >= max(_FEWEST_TWINS, _LEAST_SHARE * len(rows)))


def _sample(column: Column) -> list[int]:
    """Rows that start alike are taken together, or a long list would show none of its copies."""
    if len(column.table) <= _ROWS:
        return list(range(len(column.table)))
    starts = (str(cell).strip()[:_KEY_LETTERS].lower() for cell in column)
    keys = [zlib.crc32(start.encode(errors="replace")) or 2**32 for start in starts]  # gaps last
    return np.sort(np.argsort(keys, kind="stable")[:_ROWS]).tolist()
