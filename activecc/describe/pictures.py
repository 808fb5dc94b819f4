"""A record's picture, encoded anew: any format shows, and nothing but pixels leaves the file."""

from __future__ import annotations

import base64
import io
from pathlib import Path

from activecc.features.images import open_image

_QUALITY = 90


def as_jpeg(file: Path, pixels: int, quality: int = _QUALITY) -> bytes | None:
    """At most `pixels` a side. None if the file has gone or can no longer be read."""
    content = io.BytesIO()
    try:
        open_image(file, pixels).save(content, "JPEG", quality=quality)
    except (OSError, ValueError, SyntaxError):  # Pillow raises each for a damaged file
        return None
    return content.getvalue()


def as_data_url(file: Path, pixels: int, quality: int = _QUALITY) -> str | None:
    content = as_jpeg(file, pixels, quality)
    return f"data:image/jpeg;base64,{base64.b64encode(content).decode()}" if content else None
