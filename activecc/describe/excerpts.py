"""The part of a long text that is worth its one line: not the greeting that all the texts share."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from itertools import groupby

from activecc._text import UNSPACED
from activecc.describe.words import LETTER

Run = tuple[str, ...]  # some words in a row

# Texts that have this many words in a row in common have them from a template.
_RUN_WORDS = 5
_USUAL_SHARE, _FEWEST_TEXTS = 0.6, 3
# So few words between two parts of a template fill a blank in it, such as a name or a date.
_BLANK_WORDS = 3
# A text this short is read whole. Of a longer one, a glance takes in the first few words.
_SHORT, _GLANCE = 80, 40
_MOST_CHARACTERS = 2_000
_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
_SENTENCE_START = re.compile(r"(?<=[.!?:·…])\s+|(?<=[。！？])|\n\s*")


def runs_in(text: str) -> list[Run]:
    """The run that starts at each word, as far as there is room for one."""
    words = _WORD.findall(text[:_MOST_CHARACTERS].casefold())
    return list(zip(*(words[n:] for n in range(_RUN_WORDS)), strict=False))


def boilerplate(texts: Iterable[str]) -> set[Run]:
    """The runs that most of the long texts have."""
    each = [set(runs_in(text)) for text in texts if len(text) > _SHORT]
    least = max(_FEWEST_TEXTS, _USUAL_SHARE * len(each))
    return {run for run, n in Counter(run for own in each for run in own).items() if n >= least}


def excerpt(text: str, shared: Set[Run], telling: Sequence[str] = ()) -> str:
    """The text without what is `shared`, from near the first of the `telling` terms that it has."""
    if len(text) <= _SHORT:
        return text
    text = _without(text[:_MOST_CHARACTERS], shared)
    hit = next(filter(None, (_find(term, text) for term in telling)), None)
    if hit is None or hit.end() <= _GLANCE or len(text) <= _SHORT:
        return text
    earliest = hit.end() - _GLANCE
    sentences = [gap.end() for gap in _SENTENCE_START.finditer(text, 0, hit.start())]
    words = (word.start() for word in _WORD.finditer(text, 0, hit.start()))
    start = next((n for n in (*sentences[-1:], *words) if n >= earliest), hit.start())
    return f"… {text[start:]}"


def _without(text: str, shared: Set[Run]) -> str:
    """An ellipsis stands for each part that is left out. A text that is all shared stays whole."""
    words = list(_WORD.finditer(text))
    starts = (n for n, run in enumerate(runs_in(text)) if run in shared)
    covered = {start + n for start in starts for n in range(_RUN_WORDS)}
    parts = groupby(range(len(words)), covered.__contains__)
    own = [list(part) for is_shared, part in parts if not is_shared]
    if not (own := [part for part in own if len(part) > _BLANK_WORDS] or own):
        return text
    breaks = {gap.end() for gap in _SENTENCE_START.finditer(text)}
    ends = [0, *(n for n, word in enumerate(words) if word.start() in breaks), len(words)]
    kept = {n for part in own for n in _to_whole_sentences(part[0], part[-1] + 1, ends)}
    parts = groupby(range(len(words)), kept.__contains__)
    spans = ((is_kept, [words[n] for n in part]) for is_kept, part in parts)
    pieces = (text[some[0].start() : some[-1].end()] if is_kept else "…" for is_kept, some in spans)
    line = " ".join(pieces)
    return line.removesuffix(" …") if max(kept) + 1 in ends else line


def _to_whole_sentences(start: int, stop: int, ends: list[int]) -> range:
    """The first or last words of a sentence can be part of a shared run by chance."""
    before, after = ends[bisect_right(ends, start) - 1], ends[bisect_left(ends, stop)]
    return range(
        before if start - before < _RUN_WORDS else start,
        after if after - stop < _RUN_WORDS else stop,
    )


def _find(term: str, text: str) -> re.Match[str] | None:
    words = r"\W+".join(map(re.escape, term.split()))
    opens = f"(?<!{LETTER})" if re.match(LETTER, term) else ""
    return re.search(opens + words, text, re.IGNORECASE)
