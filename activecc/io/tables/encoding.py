"""A text file's lines, in whichever encoding it was saved."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from charset_normalizer import from_bytes

from activecc.errors import InputError

_MARKS = {
    "\ufeff".encode(f"utf-{form}"): f"utf-{form}"
    for form in ("32-le", "32-be", "16-le", "16-be", "8")
}
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "gb18030", "cp949"]
# Taking only the bytes that are not UTF-8 as Windows-1252 also reads files that mix the two.
_STRAYS = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
_PROBE_BYTES = 1 << 16


@dataclass(frozen=True)
class DecodedText:
    """Gives its lines from the start each time, with their ends untouched."""

    raw: IO[bytes]
    encoding: str
    has_strays: bool = False
    is_marked: bool = False

    def __iter__(self) -> Iterator[str]:
        encoding, errors = (
            ("utf-8", "surrogateescape") if self.has_strays else (self.encoding, None)
        )
        file = self.raw.fileno()
        with open(file, encoding=encoding, errors=errors, newline="", closefd=False) as lines:
            lines.seek(0)
            lines.read(self.is_marked)
            yield from (line.translate(_STRAYS) for line in lines) if self.has_strays else lines


def open_text(raw: IO[bytes], origin: str, encoding: str | None) -> DecodedText:
    if encoding is not None:
        try:
            "".encode(encoding)
        except LookupError as error:
            raise InputError(f"{encoding!r} is not an encoding. Try utf-8 or cp1252.") from error
        return DecodedText(raw, encoding)
    start = raw.read(_PROBE_BYTES)
    if marked := next((name for mark, name in _MARKS.items() if start.startswith(mark)), None):
        return DecodedText(raw, marked, is_marked=True)
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > max(len(start) / 8, 8 * min(even, odd)):  # UTF-16 without its mark
        return DecodedText(raw, "utf-16-be" if even > odd else "utf-16-le")
    if (
        len(re.findall(rb"[\x01-\x08\x0e-\x19]", start)) > 1 + len(start) / 50
        or start[:4] == b"%PDF"
    ):
        raise InputError(f"{origin} is not a text file or a table. Save it as CSV or xlsx.")
    strays = high = 0
    words: list[bytes] = []
    raw.seek(0)
    while not strays and (chunk := raw.read(1 << 20) + raw.readline(1 << 20)):
        if strays := len(chunk) - len(chunk.decode(errors="ignore").encode()):
            high = sum(byte > 127 for byte in chunk)
            words = re.findall(rb"[\x80-\xff]{4,}|(?:[\x81-\x9f][\x40-\xfc]){3,}", chunk)
    # Western text has accents here and there; other scripts have whole words of high bytes.
    if sum(map(len, words)) > 0.4 * strays >= 0.12 * high:
        # A table has too little prose to be sure of the guess, so it is only proposed.
        guess = from_bytes(b" ".join(words[:2000]), cp_isolation=_OTHER_SCRIPTS).best()
        likely = f"probably {guess.encoding}" if guess else "such as cp1251, cp932 or gb18030"
        raise InputError(
            f"{origin} is neither UTF-8 nor Western text. Save it as UTF-8, or name its encoding "
            f"with --encoding, {likely}."
        )
    return DecodedText(raw, "cp1252" if strays > high / 2 else "utf-8", bool(strays))
