"""Dates and times as a sheet's number format spells them."""

from __future__ import annotations

import datetime as dt
import re

_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[[^]]*\]|[_*].'
    r"|(?P<code>am/pm|a/p|y+|m+|d+|h+|s+|(?<=s)\.0+|[a-z])|(?P<plain>.)",
    re.IGNORECASE,
)
# A spreadsheet spells these by the computer's region, which the file does not state.
_REGIONAL = re.compile(r"^(mm-dd-yy|m/d/yy h:mm)$|\[\$-(F[48]00|x-sys)")
# The last two digits of a locale's number are its language, and 09 is English.
_OTHER_LANGUAGE = re.compile(r"\[\$-(?![0-9A-F]*09\]|en\b)", re.IGNORECASE)
_OF_DATE = {"y": "%y", "yy": "%y", "yyy": "%Y", "yyyy": "%Y", "mm": "%m", "dd": "%d"}
_NAMES = {"mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A"}


def spelt(moment: dt.date | dt.time, number_format: str) -> str | None:
    """None where the format leaves the spelling open, or has a code that is not known here."""
    if _REGIONAL.search(number_format):
        return None
    tokens = list(_TOKEN.finditer(number_format.split(";")[0]))
    codes = _with_minutes([token["code"].lower() for token in tokens if token["code"]])
    known = _parts(moment, has_names=not _OTHER_LANGUAGE.search(number_format), codes=codes)
    if not codes or not known.keys() >= set(codes):
        return None
    parts = map(known.__getitem__, codes)
    return "".join(
        next(parts)
        if token["code"]
        else token["quoted"] or token["escaped"] or token["plain"] or ""
        for token in tokens
    ).strip()


def _with_minutes(codes: list[str]) -> list[str]:
    """An m after the hours or before the seconds is the minutes. Those are called i here."""
    beside = zip(["", *codes], codes, [*codes[1:], ""], strict=False)
    return [
        "i" * len(code) if code in ("m", "mm") and ("h" in before or "s" in after) else code
        for before, code, after in beside
    ]


def _parts(moment: dt.date | dt.time, has_names: bool, codes: list[str]) -> dict[str, str]:
    """What each code stands for."""
    parts: dict[str, str] = {}
    if isinstance(moment, dt.date):
        directives = _OF_DATE | _NAMES if has_names else _OF_DATE
        parts |= {code: moment.strftime(directives[code]) for code in codes if code in directives}
        parts |= {"m": str(moment.month), "d": str(moment.day)}
    if isinstance(moment, dt.datetime | dt.time):
        half = "AM" if moment.hour < 12 else "PM"
        hour = (moment.hour % 12 or 12) if {"am/pm", "a/p"} & set(codes) else moment.hour
        for code, number in (("h", hour), ("i", moment.minute), ("s", moment.second)):
            parts |= {code: str(number), 2 * code: f"{number:02}"}
        parts |= {"am/pm": half, "a/p": half[0]}
        parts |= {f".{'0' * n}": f".{moment.microsecond:06}"[: n + 1] for n in (1, 2, 3)}
    return parts
