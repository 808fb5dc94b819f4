"""Dates as 19981231. One that no calendar has keeps its digits, since most of them are right."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

import numpy as np

from activecc.features.dates import DateNotation

ORDERS = {"DMY": "--day-first", "MDY": "--month-first", "YMD": "--year-first"}

_YEAR_FIRST = re.compile(r"(\d{4})[-/. ] ?(\d\d?)[-/. ] ?(\d\d?)(?!\d)|(\d{4})(\d\d)(\d\d)(?!\d)")
_SHORT = re.compile(r"(?:[^\W\d]{2,10}\.?,? )?(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d{4}|\d\d)(?![\d:])")
_TIME = re.compile(r",? (?:at )?\d\d?:\d\d(?!.*\b\d{4}$).*")


def days(texts: Sequence[str], order: str) -> list[str]:
    """`order` is that of day, month and year in 01/02/03. The time of day is left out."""
    found = [_numeric(text, order or "DMY") for text in texts]
    worded = [n for n, day in enumerate(found) if not day and re.search(r"[^\W\d_]", texts[n])]
    since_1970 = DateNotation().parse([_TIME.sub("", texts[n]) for n in worded])
    for n, day in zip(worded, since_1970, strict=True):
        if np.isfinite(day):
            found[n] = str(np.datetime64(int(day // 1), "D")).replace("-", "")
    return [day or re.sub("[^0-9]", "", text) for day, text in zip(found, texts, strict=True)]


def is_day(text: str) -> bool:
    """Whether this is a likely date in digits."""
    day = "" if is_serial(text) else _numeric(text, "DMY")
    return "1800" < day < "2100" and _exists(day) and not re.search(r"[^\W\dTZ]{3}", text)


def is_serial(text: str) -> bool:
    """Whether it may be the number that a spreadsheet stores for a date since 1927."""
    return len(text) == 5 and text.isdecimal()


def is_short(text: str) -> bool:
    """Whether it takes an order to read."""
    return bool(_SHORT.match(text))


def best_orders(shorts: Sequence[str], others: Collection[str]) -> list[str]:
    """The orders in which most of these dates exist, and are among `others`, but that differ."""
    read = {order: [_in_order(text, order) for text in shorts] for order in ORDERS}
    if any(re.search(r"\d{4}", text) for text in shorts):
        del read["YMD"]
    scores = {o: sum(_exists(day) + (day in others) for day in read[o]) for o in read}
    best = [order for order in read if scores[order] == max(scores.values())]
    if best[0] == "DMY" and all("." in text for text in shorts):
        return best[:1]
    return best[:1] + [order for order in best[1:] if days(shorts, order) != days(shorts, best[0])]


def _numeric(text: str, order: str) -> str:
    if found := _YEAR_FIRST.match(text):
        return "{}{:0>2}{:0>2}".format(*filter(None, found.groups()))
    if is_serial(text):
        return str(np.datetime64("1899-12-30") + int(text)).replace("-", "")
    if not is_short(text):
        return ""
    day = _in_order(text, order)
    swapped = day[:4] + day[6:] + day[4:6]
    return swapped if _exists(swapped) and not _exists(day) else day


def _in_order(text: str, order: str) -> str:
    numbers = _SHORT.match(text).groups()  # type: ignore[union-attr]
    order = "DMY" if order == "YMD" and len(numbers[2]) == 4 else order
    year, month, day = (int(numbers[order.index(part)]) for part in "YMD")
    century = 0 if len(numbers[2]) == 4 else 1900 if year > 49 else 2000
    return f"{century + year:04}{month:02}{day:02}"


def _exists(day: str) -> bool:
    return "01" <= day[4:6] <= "12" and "01" <= day[6:] <= "31"
