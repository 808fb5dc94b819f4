"""The ways in which people write "same" and "different"."""

from __future__ import annotations

import re
from typing import Any

from activecc.io.tables.cells import fold, id_text

_SAME = "1 +1 ml must mustlink same s similar match yes y true t together = ja oui wahr vrai"
_DIFFERENT = (
    "-1 0 cl cannot cannotlink cantlink different diff d dissimilar nomatch nonmatch notsame "
    "no n false f apart != ≠ nein non falsch faux"
)
_UNKNOWN = "? dontknow donotknow unknown unsure notsure skip dk idk"

SPELLINGS: dict[str, bool | None] = (
    dict.fromkeys(_SAME.split(), True)
    | dict.fromkeys(_DIFFERENT.split(), False)
    | dict.fromkeys(_UNKNOWN.split())
)


def spelling(cell: Any) -> str:
    """A cell in the form of the keys of `SPELLINGS`."""
    text = fold(id_text(cell)).replace("−", "-").replace("–", "-").lstrip("'")
    if re.fullmatch(r"[-+]?[01][.,]0*(e\+?0+)?", text):
        return re.split("[.,]", text)[0]
    return re.sub(r"(?<=[^\W\d])[-_ '’.!]+", "", text)
