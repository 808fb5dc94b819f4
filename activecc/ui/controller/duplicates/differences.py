"""What one text has that another lacks, down to the letter."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from rapidfuzz import process
from rapidfuzz.distance import Indel

from activecc.features.fields.spelling import IDEOGRAPHS

# A word that is spelt a little otherwise is NEAR, but for each LETTER that the other lacks.
# FOUND is what a search has found, and FAINT what differs in a text that mostly does.
SHARED, NEAR, LETTER, DIFFERS, FOUND, FAINT = range(6)
Graded = list[tuple[str, int]]

_WORD = re.compile(rf"[{IDEOGRAPHS}]|[^\W_{IDEOGRAPHS}]+")
_HYPHENS = set("-/.'’")
_JOINED_WORDS = 5  # as many as the parts of a phone number
_RESPELT = 0.7  # the share of their letters that two spellings of a word have in common
_MOST_CHARACTERS = 5_000


def differences(text: str, other: str) -> Graded:
    """The text in pieces. Letter case, punctuation and the order of words do not count."""
    spare = [_spelling(other, letters) for letters in _unshared(other, text)]
    grades, lacking_until = [SHARED] * len(text), None
    for letters in _unshared(text, other):
        start, end = letters[0], letters[-1] + 1
        if not (kept := _in_nearest(_spelling(text, letters), spare)):
            # Words that are lacking one after another are marked as one.
            if lacking_until is not None and not _WORD.search(text, lacking_until, start):
                start = lacking_until
            grades[start:end], lacking_until = [DIFFERS] * (end - start), end
            continue
        grades[start:end] = [NEAR] * (end - start)
        for place in set(range(len(letters))) - kept:
            grades[letters[place]] = LETTER
    runs = groupby(zip(text, grades, strict=True), key=lambda sign: sign[1])
    return [("".join(sign for sign, _ in run), grade) for grade, run in runs]


def share_differing(*texts: Graded) -> float:
    pieces = [piece for text in texts for piece in text]
    differing = sum(len(text) for text, grade in pieces if grade in (LETTER, DIFFERS))
    return differing / max(1, sum(len(text) for text, _ in pieces))


def cut(pieces: Graded, length: int, start: int = 0) -> Graded:
    kept, at, end = [("…", SHARED)] * (start > 0), 0, start + length
    for text, grade in pieces:
        if part := text[max(0, start - at) : max(0, end - at)]:
            kept.append((part, grade))
        at += len(text)
    return kept + [("…", SHARED)] * (at > end)


def _spelling(text: str, letters: Iterable[int]) -> str:
    """In lower case, with one sign for each letter."""
    return "".join(text[place].lower()[0] for place in letters)


def _runs(words: list[re.Match[str]]) -> Iterator[tuple[str, range]]:
    """A few words in a row, written as one, with their places."""
    spelt = [word[0].casefold() for word in words]
    for size in range(1, _JOINED_WORDS + 1):
        for start in range(len(words) - size + 1):
            yield "".join(spelt[start : start + size]), range(start, start + size)


def _unshared(text: str, other: str) -> list[list[int]]:
    """The letters of each word that the other lacks. "CLI-8C" is one word, and equals "CLI8C"."""
    words, others = (list(_WORD.finditer(one, 0, _MOST_CHARACTERS)) for one in (text, other))
    known = {joined for joined, _ in _runs(others)}
    shared = {n for joined, run in _runs(words) if joined in known for n in run}
    found: list[list[int]] = []
    for word in (word for n, word in enumerate(words) if n not in shared):
        if not (found and text[found[-1][-1] + 1 : word.start()] in _HYPHENS):
            found.append([])
        found[-1] += range(*word.span())
    return found


def _in_nearest(word: str, spare: list[str]) -> set[int]:
    """The places of the letters that another spelling of the word has too, if there is one."""
    scorer = Indel.normalized_similarity
    if not (nearest := process.extractOne(word, spare, scorer=scorer, score_cutoff=_RESPELT)):
        return set()
    blocks = Indel.opcodes(word, nearest[0]).as_matching_blocks()
    return {block.a + n for block in blocks for n in range(block.size)}
