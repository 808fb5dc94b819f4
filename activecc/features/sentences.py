"""Embeddings of texts by any sentence-transformers model."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from activecc._arrays import Array
from activecc._extras import require
from activecc.features.embeddings import loading_model
from activecc.features.passages import PassageVectors


class SentenceVectors(PassageVectors[str]):
    def __init__(self, name: str) -> None:
        self.name = name

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return SentenceVectors, (self.name,)

    @cached_property
    def _model(self) -> Any:
        library = require("sentence_transformers", "text")
        with loading_model(self.name, "--text-model"):
            return library.SentenceTransformer(self.name, trust_remote_code=False)

    def _embed_passages(self, passages: list[str]) -> Sequence[Array]:
        return self._model.encode(passages, normalize_embeddings=True, show_progress_bar=False)

    def _windows(self, text: str) -> list[str]:
        tokenizer, most = self._model.tokenizer, self._model.max_seq_length
        if not hasattr(tokenizer, "num_special_tokens_to_add"):
            return [text]  # a model of word vectors has no limit
        room = (most or tokenizer.model_max_length) - tokenizer.num_special_tokens_to_add()
        tokens = tokenizer.encode(text, add_special_tokens=False, verbose=False)
        if len(tokens) <= room:
            return [text]
        return [tokenizer.decode(tokens[at : at + room]) for at in range(0, len(tokens), room)]
