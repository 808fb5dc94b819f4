"""Features of a column of texts: by their words, or by a pretrained model."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from activecc.errors import InputError
from activecc.features.encoders import CONSTANT, Encoded, FittedColumn, State
from activecc.features.options import DataOptions
from activecc.features.sentences import SentenceVectors
from activecc.features.words import HASHED_DIMENSIONS, WordVectors
from activecc.io.tables import Column
from activecc.io.tables.cells import tidy

_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")
_TAG = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]*(\s[^<>]*)?/?>")


@dataclass(frozen=True)
class TextEncoder:
    vectors: WordVectors | SentenceVectors
    width: int
    kind: ClassVar[str] = "text"

    @property
    def remainder_width(self) -> int:
        return HASHED_DIMENSIONS if isinstance(self.vectors, WordVectors) else 0

    @classmethod
    def fit(cls, column: Column, options: DataOptions) -> FittedColumn:
        texts, name = _texts(column), options.text_model
        if len(set(texts)) == 1:
            return CONSTANT
        vectors = WordVectors.fit(texts) if name is None else SentenceVectors(name)
        X = vectors.encode(texts)
        summary = f"text, by {name or 'TF-IDF (--text-model may do better)'}"
        return FittedColumn(cls(vectors, X.shape[1]), X, summary)

    def stream(self, column: Column, options: DataOptions) -> Iterator[Encoded]:
        for texts in map(_texts, column.chunks()):
            if isinstance(self.vectors, WordVectors):
                yield self.vectors.encode_whole(texts)
            elif (X := self.vectors.encode(texts)).shape[1] == self.width:
                yield Encoded(X)
            else:
                raise InputError(
                    f"{self.vectors.name!r} gives {X.shape[1]} numbers for a text, and the model "
                    f"that the clusters rest on gave {self.width}. Name that one."
                )

    def state(self) -> State:
        if isinstance(self.vectors, WordVectors):
            return {"width": self.width, "tf_idf": self.vectors.state()}
        return {"width": self.width, "model": self.vectors.name}

    @classmethod
    def restore(cls, state: State) -> TextEncoder:
        if "tf_idf" in state:
            return cls(WordVectors.restore(state["tf_idf"]), int(state["width"]))
        return cls(SentenceVectors(str(state["model"])), int(state["width"]))


def _texts(cells: Iterable[Any]) -> list[str]:
    texts = (tidy(cell).translate(_STRAIGHT) for cell in cells)
    return [tidy(html.unescape(_TAG.sub(" ", t))) if "<" in t or "&" in t else t for t in texts]
