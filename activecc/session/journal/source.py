"""Tying a journal to its data."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from activecc.errors import InputError, MissingFileError
from activecc.features.dataset import Dataset
from activecc.features.minilm import MODEL, MiniLM
from activecc.features.options import DEFAULT_TEXT_MODEL, TF_IDF, DataOptions
from activecc.io.digests import RECIPE
from activecc.io.journal_file import read_lines
from activecc.io.row_keys import RowKeys
from activecc.io.tables import EDITION
from activecc.session.journal import Journal
from activecc.session.settings import Settings


def stored_source(path: Path) -> dict[str, Any] | None:
    """What the journal knows of its data's origin, or None if it has yet to be started."""
    return Journal.read(path).source if path.exists() and read_lines(path).records else None


def stored_options(source: dict[str, Any]) -> DataOptions:
    """The options that give the rows and the features of the journal's earlier runs."""
    earliest = {"edition": 1, "text_model": TF_IDF}
    stored = earliest | source.get("options", {}) | {"features": source.get("columns")}
    return DataOptions.from_json(stored)


def resumed_options(path: Path, given: DataOptions) -> DataOptions:
    """The options to read the data with: those given, and the journal's for the rest."""
    if not (source := stored_source(path)):
        return given
    stored = stored_options(source)
    if given.id_column and given.id_column.casefold() != (stored.id_column or "").casefold():
        was = f"with --id-column {stored.id_column}" if stored.id_column else "without --id-column"
        raise InputError(
            f"The journal {path} was started {was}. To change that, write its answers with "
            f"`activecc export {path} --constraints FILE`, and start a new --journal with "
            "--constraints FILE."
        )
    is_same_model = given.text_model == MODEL and MiniLM.named(stored.text_model or "")
    if is_same_model or given.text_model == DEFAULT_TEXT_MODEL:
        given = replace(given, text_model=None)  # the journal knows which, and its revision
    return given.over(stored)


def row_keys(dataset: Dataset, source: dict[str, Any]) -> RowKeys:
    return dataset.keys(source.get("columns", dataset.content_names()), source.get("recipe", 1))


@contextmanager
def opening_journal(
    path: Path,
    dataset: Dataset,
    options: DataOptions,
    settings: dict[str, Any],
    accept_changes: bool,
) -> Iterator[Journal]:
    """Create or resume the journal. If its session cannot be made, no new journal is left.

    `settings` are those that were asked for, under the names that a journal stores.
    """
    stored = stored_source(path)
    known = {"columns": dataset.content_names(), "recipe": RECIPE} if stored is None else {}
    source = _describe_source(path, dataset, options) | known
    plain = {name: value for name, value in settings.items() if _is_plain(value)}
    keys, defaults = row_keys(dataset, stored or known), Settings().stored()
    journal = Journal.open(
        path, dataset.X, defaults | plain, keys=keys, source=source, accept_changes=accept_changes
    )
    try:
        # A session takes its defaults for "as stored", but here they were asked for.
        asked_for = plain | ({"clusterer": None} if plain.get("clusterer") == "committee" else {})
        journal.amend({name: v for name, v in asked_for.items() if v == defaults[name]})
        yield journal
        journal.amend(source=source)
    except BaseException:
        journal.close()
        if stored is None and not journal.events:
            path.unlink(missing_ok=True)
        raise


def _is_plain(value: object) -> bool:
    return isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))


def _describe_source(journal: Path, dataset: Dataset, options: DataOptions) -> dict[str, Any]:
    options = replace(options, features=(), edition=options.edition or EDITION)
    options = replace(options, text_model=dataset.options.text_model or DEFAULT_TEXT_MODEL)
    for name in ("text_model", "image_model"):
        model = getattr(options, name)
        if model not in (None, TF_IDF, DEFAULT_TEXT_MODEL) and Path(model).is_dir():
            options = replace(options, **{name: str(Path(model).resolve())})  # type: ignore[arg-type]
    described: dict[str, Any] = {"options": options.to_json()}
    if dataset.source.bundled:
        described["bundled"] = dataset.source.name
    elif dataset.source.path is not None:
        path = dataset.source.path.resolve()
        described["paths"] = places = [path.as_posix()]
        with suppress(ValueError):  # on another Windows drive
            places.insert(0, Path(os.path.relpath(path, journal.resolve().parent)).as_posix())
    return described


def locate_data(journal: Journal, given: str | None) -> str:
    """Where the journal's data is: as given, beside the journal as before, or where it was."""
    if "columns" not in journal.source:
        raise InputError(
            f"{journal.path} was started in Python, and knows no data file. Resume it with "
            "Session(X, path=...), or write its answers alone with `activecc export --constraints`."
        )
    if given is not None:
        return given
    if "paths" not in journal.source:
        if "bundled" in journal.source:
            return journal.source["bundled"]
        raise InputError(
            f"{journal.path} was started on data in memory. Pass that to open_session, or save "
            "it as a file and name it with --data."
        )
    places = [journal.path.resolve().parent / place for place in journal.source["paths"]]
    for place in places:
        if place.exists():
            return os.path.normpath(place)
    raise MissingFileError(
        f"The data of {journal.path} is no longer at {places[-1]}. Name it with --data."
    )
