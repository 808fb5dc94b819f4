"""A line for each question: its answer cell, the records, who is to answer, and a key."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from activecc._arrays import Array, Pair
from activecc.describe.records import row_number
from activecc.features.dataset import Dataset
from activecc.io.row_keys import RowKeys
from activecc.io.tables import Column, cell_text, write_table
from activecc.io.tables.table import unused_name
from activecc.ui.controller.prompts import WORDS, ChoicePrompt
from activecc.ui.controller.views import SessionViews
from activecc.ui.sheets.layout import (
    ANNOTATOR,
    ANSWER,
    CHOICE,
    KEY,
    PAIR,
    make_key,
    option_column,
)

HOW_TO_CHOOSE = "an option's number, none, don't know, another group's name, or new: NAME"

_MOST_FIELDS = 200
_MOST_CHARACTERS = 16_000  # Excel holds 32,767 units, and a character may take two
_OWN = ("question", ANSWER, ANNOTATOR, KEY)


def write_pairs(
    path: Path, pairs: Sequence[Pair], dataset: Dataset, keys: RowKeys, annotator: str | None
) -> list[str]:
    """Return the lines' keys."""
    fields, taken = _fields(dataset), set(_OWN)
    names = [unused_name(f"{name} ({side})", taken) for name, _ in fields for side in "AB"]

    def line(number: int, pair: Pair) -> list[Any]:
        cells = (cell(row) for _, cell in fields for row in pair)
        return [number, None, *cells, annotator, make_key(PAIR, pair, keys)]

    lines = (line(number, pair) for number, pair in enumerate(pairs, 1))
    header = [*_OWN[:2], *names, *_OWN[2:]]
    write_table(path, header, lines, mark_utf8=True, choices={ANSWER: list(WORDS.values())})
    return [make_key(PAIR, pair, keys) for pair in pairs]


def write_choices(
    path: Path,
    prompts: Sequence[ChoicePrompt],
    views: SessionViews,
    keys: RowKeys,
    annotator: str | None,
    whole: Dataset,
    rows: Array,
) -> list[str]:
    """Return the lines' keys. The `views` and the `prompts` are of these `rows` of the `whole`."""
    width = max(len(prompt.options) for prompt in prompts)
    after = [*(option_column(n + 1) for n in range(width)), "how to answer"]
    fields, taken, records = _fields(whole), {*_OWN, *after}, views.records

    def key(prompt: ChoicePrompt) -> str:
        return make_key(CHOICE, rows[[prompt.row, *prompt.examples]].tolist(), keys)

    def line(number: int, prompt: ChoicePrompt) -> list[Any]:
        options: list[str | None] = [None] * width
        for n, option in enumerate(prompt.options):
            shown = zip(option.members, views.option_examples(prompt, option), strict=True)
            members = (example or records.name(row) for row, example in shown)
            options[n] = f"{views.caption(option.cluster)}: {' | '.join(members)}"
        cells = (cell(int(rows[prompt.row])) for _, cell in fields)
        hint = f"Write {HOW_TO_CHOOSE}" if number == 1 else None
        return [number, None, *cells, *options, hint, annotator, key(prompt)]

    header = [*_OWN[:2], *(unused_name(name, taken) for name, _ in fields), *after, *_OWN[2:]]
    lines = (line(number, prompt) for number, prompt in enumerate(prompts, 1))
    write_table(path, header, lines, mark_utf8=True)
    return list(map(key, prompts))


def _fields(dataset: Dataset) -> list[tuple[str, Callable[[int], Any]]]:
    """The names of a record's cells, and how to get each."""
    fields: list[tuple[str, Callable[[int], Any]]]
    fields = [("id", dataset.ids.__getitem__) if dataset.ids else ("row", int)]
    fields += [(column.name, partial(_cell, column)) for column in dataset.fields[:_MOST_FIELDS]]
    if dataset.ids is None and (dataset.table.lines is not None or dataset.source.parts):
        fields.append(("row in the file", partial(row_number, dataset.source)))
    return fields


def _cell(column: Column, row: int) -> Any:
    """The cell itself, or its text where a format makes it look otherwise or it is too long."""
    cell, text = column[row], column.shown(row)
    if len(text) > _MOST_CHARACTERS:
        return text[:_MOST_CHARACTERS] + "…"
    return cell if text == cell_text(cell) else text
