"""Embeddings of texts of any length, by a model that reads only so many tokens."""

from __future__ import annotations

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import Generic, TypeVar

import numpy as np

from activecc._arrays import Array
from activecc._limits import MAX_FEATURE_CELLS, check_limit
from activecc.features.embeddings import embed_cached

_SENTENCE_END = re.compile(r"(?<=[.!?।؟])\s+|(?<=[。！？])")
# Sets these vectors apart from cached ones that were made of a text's beginning only.
_KEY_PREFIX = b"whole:"
_BATCH_CHARACTERS, _MOST_BATCH_TEXTS = 30_000, 200

Passage = TypeVar("Passage", bound=Hashable)


class PassageVectors(ABC, Generic[Passage]):
    """The model is loaded only if some text is not in the cache."""

    name: str

    @abstractmethod
    def _windows(self, text: str) -> list[Passage]:
        """The text, cut into as few pieces as the model needs."""

    @abstractmethod
    def _embed_passages(self, passages: list[Passage]) -> Sequence[Array]:
        """A unit vector for each."""

    def encode(self, texts: Sequence[str]) -> Array:
        places: dict[str, int] = {}
        copy_of = [places.setdefault(text, len(places)) for text in texts]
        distinct = list(places)
        keys = [hashlib.sha256(_KEY_PREFIX + t.encode(errors="replace")).digest() for t in distinct]
        fitting = _BATCH_CHARACTERS * len(distinct) // (1 + sum(map(len, distinct)))

        def embed(rows: list[int]) -> list[Array]:
            return self._embed([distinct[row] for row in rows])

        X = embed_cached(self.name, keys, embed, "texts", min(1 + fitting, _MOST_BATCH_TEXTS))[0]
        check_limit(len(texts) * X.shape[1], MAX_FEATURE_CELLS, "features", "Use fewer rows.")
        return X if len(distinct) == len(texts) else X[copy_of]

    def _embed(self, texts: list[str]) -> list[Array]:
        """The mean of each text's passages. One that several texts share is embedded once."""
        cut = [self._passages(text) for text in texts]
        distinct = list(dict.fromkeys(passage for passages in cut for passage in passages))
        vectors = dict(zip(distinct, self._embed_passages(distinct), strict=True))
        return [np.mean([vectors[passage] for passage in passages], axis=0) for passages in cut]

    def _passages(self, text: str) -> list[Passage]:
        """The text if the model reads all of it, or else its sentences.

        Whole sentences, and not windows of one size: a disclaimer then adds the same vector to
        every text, and does not colour the words beside it.
        """
        if len(whole := self._windows(text)) == 1:
            return whole
        sentences = dict.fromkeys(filter(None, _SENTENCE_END.split(text)))
        return [window for sentence in sentences for window in self._windows(sentence)]
