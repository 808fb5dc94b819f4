"""Which pretrained model a model file may use. Loading one can run code, so the file has no say."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from activecc._files import PathLike
from activecc._text import shorten
from activecc.errors import InputError
from activecc.features.images import DEFAULT_IMAGE_MODEL
from activecc.features.minilm import MODEL, REVISION, MiniLM
from activecc.features.options import DEFAULT_TEXT_MODEL
from activecc.features.passages import PassageVectors
from activecc.features.text import TextEncoder, named_model
from activecc.predict.inputs import ImageInput, Input, TableInput

_HUB_NAME = re.compile(r"(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", re.ASCII)


def vetted(
    stored: Input, text_model: PathLike | None, image_model: PathLike | None, path: Path
) -> Input:
    """`stored`, naming only models that may be loaded."""
    if isinstance(stored, ImageInput):
        return replace(stored, model=_allowed(stored.model, image_model, "image", path))
    if not isinstance(stored, TableInput):
        return stored
    encoders = dict(stored.recipe.encoders)
    for column, encoder in encoders.items():
        if isinstance(encoder, TextEncoder) and encoder.model is not None:
            model = _text_model(encoder.model, text_model, path)
            encoders[column] = replace(encoder, model=model)
    return TableInput(replace(stored.recipe, encoders=encoders))


def _text_model(
    stored: PassageVectors[Any], given: PathLike | None, path: Path
) -> PassageVectors[Any]:
    """The default model keeps its revision, also if the caller names it."""
    if isinstance(stored, MiniLM):
        is_named = given is not None and os.fspath(given) in (MODEL, DEFAULT_TEXT_MODEL)
        if is_named or (given is None and (stored.revision == REVISION or stored.is_downloaded())):
            return stored
    return named_model(_allowed(stored.name, given, "text", path))


def _allowed(stored: str, given: PathLike | None, kind: str, path: Path) -> str:
    """The caller's choice, or else the file's if this machine has downloaded it before.

    Never a folder on the file's word: sentence-transformers has trusted any folder's code.
    """
    if given is not None:
        return os.fspath(given)
    is_on_hub = (
        bool(_HUB_NAME.fullmatch(stored) or MiniLM.named(stored)) and not Path(stored).exists()
    )
    if is_on_hub and (
        (kind, stored) == ("image", DEFAULT_IMAGE_MODEL) or _is_downloaded(stored, kind)
    ):
        return stored
    raise InputError(
        f"{path} needs the {kind} model {shorten(stored, 200)!r}, which "
        f"{'is not downloaded' if is_on_hub else 'is a folder'}. A model file cannot have one "
        f"{'fetched' if is_on_hub else 'opened'} by itself. If you trust it, name it with "
        f"--{kind}-model, or with load_model(path, {kind}_model=...)."
    )


def _is_downloaded(name: str, kind: str) -> bool:
    import huggingface_hub as hub

    folder = None
    if kind == "text":
        name = name if "/" in name else f"sentence-transformers/{name}"
        if Path(name).exists():  # the library would complete the name so too, and open this
            return False
        folder = os.environ.get("SENTENCE_TRANSFORMERS_HOME")
    try:
        found = [
            hub.try_to_load_from_cache(name, f, folder) for f in ("config.json", "modules.json")
        ]
    except ValueError:  # not a name after all
        return False
    return any(isinstance(file, str) for file in found)
