"""More columns for a JSON document, in its own nesting, and for Parquet, with its own types."""

from __future__ import annotations

import json
import re
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any

from activecc._extras import require
from activecc.io.tables.documents import JsonShape, find_shape, whole_document
from activecc.io.tables.table import OriginalFile, Table
from activecc.io.tables.writers.own_text import BARE_VALUES, AddedCells, write_like

_SCHEMA_TYPES = {int: "integer", type(None): "integer", float: "number", str: "string"}


def extend_json(
    table: Table, original: OriginalFile, path: Path, names: list[str], more: AddedCells
) -> list[str]:
    assert original.text is not None
    document = whole_document(original.text, table.origin)
    notes = _add(find_shape(document) or JsonShape([document]), names, list(more))
    typed = "".join(original.text)
    indent = re.match(r"\s*[\[{]\r?\n([ \t]*)", typed)
    written = json.dumps(
        document,
        indent=indent and indent[1],
        separators=None if indent or '": ' in typed else (",", ":"),
        ensure_ascii=typed.isascii() and "\\u" in typed,
    )
    written = written.replace("\n", "\r\n") if "\r\n" in typed else written
    return notes + write_like(original.text, path, [written, typed[len(typed.rstrip()) :]])


def _add(shape: JsonShape, names: list[str], rows: list[tuple[Any, ...]]) -> list[str]:
    keys, holder, notes = shape.keys(), shape.holder, []
    if shape.by_column:
        is_keyed = isinstance(next(iter(holder.values())), dict)
        for name, cells in zip(names, zip(*rows, strict=True), strict=True):
            holder[name] = dict(zip(keys, cells, strict=True)) if is_keyed else cells
        return []
    listed = shape.names
    for key, cells in zip(keys, rows, strict=True):
        if isinstance(holder[key], list):
            holder[key] += cells
            continue
        if not isinstance(holder[key], dict):
            holder[key], notes = {"text": holder[key]}, [BARE_VALUES]
        holder[key].update(zip(names, cells, strict=True))
    if listed is not None:
        listed += names
    schema = (shape.beside or {}).get("schema")
    if isinstance(schema, dict) and isinstance(schema.get("fields"), list):
        for name, cell in zip(names, rows[0], strict=True):
            schema["fields"].append({"name": name, "type": _SCHEMA_TYPES[type(cell)]})
    return notes


def extend_parquet(
    table: Table, original: OriginalFile, path: Path, names: list[str], more: AddedCells
) -> list[str]:
    arrow, parquet = require("pyarrow", "parquet"), require("pyarrow.parquet", "parquet")
    file, writer = parquet.ParquetFile(original.raw), None
    with ExitStack() as stack:
        for batch in file.iter_batches():
            part = arrow.Table.from_batches([batch])
            added = zip(*islice(more, len(batch)), strict=True)
            for name, cells in zip(names, added, strict=True):
                kind = arrow.int64() if cells[0] is None else None
                part = part.append_column(name, arrow.array(cells, kind))
            writer = writer or stack.enter_context(parquet.ParquetWriter(path, part.schema))
            writer.write_table(part)
    return []
