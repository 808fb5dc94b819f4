"""Embeddings of texts of any length, by a sentence-transformers model."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from activecc._arrays import Array
from activecc._extras import require
from activecc.features.embeddings import embed_cached, loading_model

_SENTENCE_END = re.compile(r"(?<=[.!?।؟])\s+|(?<=[。！？])")
# Sets these vectors apart from cached ones that were made of a text's beginning only.
_KEY_PREFIX = b"whole:"


class SentenceVectors:
    """The model is loaded only if some text is not in the cache."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return SentenceVectors, (self.name,)

    @cached_property
    def _model(self) -> Any:
        library = require("sentence_transformers", "text")
        with loading_model(self.name, "--text-model"):
            return library.SentenceTransformer(self.name, trust_remote_code=False)

    def encode(self, texts: Sequence[str]) -> Array:
        keys = [hashlib.sha256(_KEY_PREFIX + t.encode(errors="replace")).digest() for t in texts]
        # Texts of like length share a batch, which then needs little padding.
        order = sorted(range(len(texts)), key=lambda row: len(texts[row]))

        def embed(rows: list[int]) -> list[Array]:
            return self._embed([texts[row] for row in rows])

        return embed_cached(self.name, keys, order, embed, "texts", batch_size=64)[0]

    def _embed(self, texts: list[str]) -> list[Array]:
        """The mean of each text's passages. One that several texts share is embedded once."""
        cut = [self._passages(text) for text in texts]
        distinct = list(dict.fromkeys(passage for passages in cut for passage in passages))
        found = self._model.encode(distinct, normalize_embeddings=True, show_progress_bar=False)
        vectors = dict(zip(distinct, found, strict=True))
        return [np.mean([vectors[passage] for passage in passages], axis=0) for passages in cut]

    def _passages(self, text: str) -> list[str]:
        """The text if the model reads all of it, or else its sentences.

        Whole sentences, and not windows of one size: a disclaimer then adds the same vector to
        every text, and does not colour the words beside it.
        """
        if len(self._windows(text)) == 1:
            return [text]
        sentences = dict.fromkeys(filter(None, _SENTENCE_END.split(text)))
        return [window for sentence in sentences for window in self._windows(sentence)]

    def _windows(self, text: str) -> list[str]:
        tokenizer, most = self._model.tokenizer, self._model.max_seq_length
        if not hasattr(tokenizer, "num_special_tokens_to_add"):
            return [text]  # a model of word vectors has no limit
        room = (most or tokenizer.model_max_length) - tokenizer.num_special_tokens_to_add()
        tokens = tokenizer.encode(text, add_special_tokens=False, verbose=False)
        if len(tokens) <= room:
            return [text]
        return [tokenizer.decode(tokens[at : at + room]) for at in range(0, len(tokens), room)]
