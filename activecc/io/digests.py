"""A 64-bit digest of each record. Stored journals hold these, so a recipe never changes."""

from __future__ import annotations

import datetime as dt
import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from types import NoneType
from typing import Any

import numpy as np

from activecc._arrays import Array
from activecc._progress import progress
from activecc.io.tables import Column
from activecc.io.tables.cells import tidy
from activecc.io.tables.numbers import plain_numbers

RECIPE = 2
_BYTES_AT_ONCE, _CELL_BYTES = 1 << 26, 60  # beside a cell's text
# Words, dates, addresses: trying them as numbers is slow. inf and nan are numbers.
_NO_NUMBER = re.compile(r"[ @/]|\d-")
# What pandas reads as missing, or as true and false.
_WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(
    ("na", "n/a", "<na>", "#na", "#n/a", "#n/a n/a", "null", "none", "nat"), np.nan
)


def record_digests(columns: list[Column], recipe: int = 1) -> Array:
    """Equal for records that differ only in spacing or in a number's spelling (5, 5.0, 5,0).

    Recipe 2 also overlooks what pandas changes in reading a file: the last digits of a fraction,
    and the spelling of gaps, of true and false, and of ISO dates.
    """
    parts = []
    for stretch in stretches(columns, "Fingerprinting"):
        digests = np.zeros(1, np.uint64)
        for places, cells in stretch:
            digests = mix(digests ^ _cell_bits(cells, recipe)[places])
        parts.append(digests)
    return np.concatenate(parts)


def stretches(columns: list[Column], description: str) -> Iterator[list[tuple[Array, Any]]]:
    """Many rows at a time: for each column some cells, and each row's place among them.

    A text is there once, as the work on it is slow and most columns repeat theirs.
    """
    starts, held, size = columns[0].table.storage.starts, [], 0
    with progress(description, starts[-1]) as reached:
        for block, chunks in enumerate(zip(*(c.chunks() for c in columns), strict=True), 1):
            held.append(chunks)
            size += sum(len(cells) * (_CELL_BYTES + len(str(cells[0]))) for cells in chunks)
            if size > _BYTES_AT_ONCE or block == len(starts) - 1:
                yield [*map(_distinct, zip(*held, strict=True))]
                held, size = [], 0
                reached(starts[block])


def _distinct(chunks: tuple[Any, ...]) -> tuple[Array, Any]:
    if all(isinstance(c, np.ndarray) and c.dtype == chunks[0].dtype for c in chunks):
        return np.arange(sum(map(len, chunks))), np.concatenate(chunks)
    cells = [*chain.from_iterable(chunks)]
    if not set(map(type, cells)) <= {str, NoneType}:  # 1 would be taken for True
        return np.arange(len(cells)), cells
    places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    return np.fromiter(map(places.__getitem__, cells), np.intp), list(places)


def _cell_bits(cells: Any, recipe: int) -> Array:
    numbers = plain_numbers(cells)
    if numbers is not None:
        return number_bits(numbers, recipe)
    values = [*map(cell_value, cells)]
    if recipe >= 2:
        values = [_meaning(value) if isinstance(value, str) else value for value in values]
    bits = number_bits(np.array([0.0 if isinstance(v, str) else v for v in values]), recipe)
    rows = [row for row, value in enumerate(values) if isinstance(value, str)]
    texts = (str(values[row]).encode(errors="replace") for row in rows)
    hashes = b"".join(hashlib.blake2b(text, digest_size=8).digest() for text in texts)
    bits[rows] = np.frombuffer(hashes, "<u8")
    return bits


def cell_value(cell: Any) -> float | str:
    if type(cell) is not str and isinstance(cell, bool | np.floating):
        return float(cell)
    text = tidy(cell)
    if (text[:1].isalpha() and text[0] not in "iInN") or _NO_NUMBER.search(text):
        return text
    try:
        return float(text.replace(",", ".") or "nan")
    except ValueError:
        return text


def _meaning(text: str) -> float | str:
    if text[4:5] == text[7:8] == "-":
        with suppress(ValueError):
            return dt.datetime.fromisoformat(text).isoformat()
    return _WORDS.get(text.lower(), text)


def number_bits(numbers: Array, recipe: int = RECIPE) -> Array:
    """One pattern for every NaN, and one for both zeros."""
    if recipe >= 2:
        with np.errstate(all="ignore"):
            is_whole = (numbers == numbers.round()) & (np.abs(numbers) < 2**53)
            numbers = np.where(is_whole, numbers, numbers.astype(np.float32))
    return np.where(np.isnan(numbers), np.uint64(2**64 - 1), (numbers + 0.0).view(np.uint64))


def mix(bits: Array) -> Array:
    """One step of SplitMix64 (Steele, Lea and Flood 2014)."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
