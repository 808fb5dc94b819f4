"""The words that set a group of texts apart, by class-based TF-IDF (Grootendorst 2022)."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from activecc._arrays import Array, Matrix
from activecc._text import UNSPACED
from activecc.describe.sample import Sample, Trait, best_of_each
from activecc.io.tables import Column, fold

_MOST_CHARACTERS = 1_000
_CANDIDATES, _MOST_WORDS = 40, 6
# A word tells of a group only if it is this much more common there. That rules out most small
# words in any language.
_LIFT = 2.0
# Two words count as a phrase if the rarer one mostly occurs in it.
_PHRASE = 0.5

# Python's \w leaves out combining marks, which are the vowels of Indic scripts.
LETTER = (
    rf"(?:(?![{UNSPACED}])[\w\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff])"
)
_TOKEN = re.compile(rf"([{UNSPACED}]+)|({LETTER}+(?:'{LETTER}+)?)|[^\s-]")
_MARKUP = re.compile(r"</?[a-z][a-z0-9]*(\s[^<>]*)?/?>|https?://\S+")
# scikit-learn's list would also drop top, bill, amount, interest and fire.
_SMALL_WORDS = frozenset(
    re.findall(
        r"\S+",
        """a about after all also am an and any are as at be because been before being but by can
        could did do does for from get got had has have he hello her here hi him his how i if in
        into is it its just me my need of on or our please she should so some than thanks that the
        their them then there these they this those to us want was we were what when where which
        who why will with would you your im ive cant dont didnt doesnt isnt wont""",
    )
)
# These count only as the start of a phrase, and only as its end.
_NEGATIONS, _PARTICLES = ("not", "no"), ("up", "out", "off", "back")


class Words:
    """The terms of some text columns. Each row is read when it is first needed."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns = columns
        self._numbers: dict[str, int] = {}
        self._of_row: dict[int, Array] = {}

    def traits(self, sample: Sample) -> list[list[Trait]]:
        """Each group's most telling words and phrases, best first."""
        found = sample.contrast(self._occurrences(sample.rows))
        groups, inside, n_groups = found.groups, found.inside, len(sample.ids)
        # A group is one document. A word counts once in each text, or one long text would decide.
        counts = inside * sample.sizes[groups]
        lengths = np.bincount(groups, counts, n_groups)
        frequency = np.bincount(found.marks, counts)[found.marks]
        weights = counts / lengths[groups] * np.log1p(lengths.mean() / frequency)

        taken = sample.taken[groups]
        recurs = (inside * taken > 1.5) | (taken <= 2)
        kept = np.flatnonzero(found.is_clear & recurs & (inside >= _LIFT * found.outside))
        terms = list(self._numbers)
        strengths = inside - found.outside
        return [
            _choose({terms[found.marks[n]]: (inside[n], strengths[n]) for n in kept[best].tolist()})
            for best in best_of_each(groups[kept], weights[kept], n_groups, _CANDIDATES)
        ]

    def _occurrences(self, rows: Array) -> Matrix:
        numbers, known = self._numbers, self._of_row
        for row in (row for row in rows.tolist() if row not in known):
            terms = dict.fromkeys(term for column in self._columns for term in _terms(column[row]))
            known[row] = np.array([numbers.setdefault(t, len(numbers)) for t in terms], np.int32)
        lists = [known[row] for row in rows.tolist()]
        starts = np.r_[0, np.cumsum([len(terms) for terms in lists])]
        entries = np.ones(starts[-1]), np.concatenate(lists), starts
        return sparse.csr_array(entries, shape=(len(rows), max(1, len(numbers))))


def _terms(cell: object) -> Iterator[str]:
    """Words and short phrases. In a script without spaces, pairs of signs."""
    text = fold(cell[: 4 * _MOST_CHARACTERS] if isinstance(cell, str) else cell)
    text = html.unescape(_MARKUP.sub(" . ", text))[:_MOST_CHARACTERS].replace("’", "'")
    before = phrase = ""
    for unspaced, word in _TOKEN.findall(text):
        yield from map("".join, pairwise(unspaced))
        stem = word.partition("'")[0]
        if word.endswith("n't") or word == "cannot":
            word = "not"
        elif len(word) < 2 or word.isdigit() or stem in _SMALL_WORDS:
            word = ""
        if word and word not in _NEGATIONS + _PARTICLES:
            yield word
        if phrase and word in _PARTICLES:
            yield f"{phrase} {word}"
        phrase = f"{before} {word}" if before and word and word not in _NEGATIONS else ""
        if phrase:
            yield phrase
        before = "" if word in _PARTICLES else word


def _choose(candidates: dict[str, tuple[float, float]]) -> list[Trait]:
    """From terms by rank, with their shares and strengths: no word twice, and phrases whole."""
    telling = {*candidates, *_NEGATIONS, *_PARTICLES}
    candidates = {term: both for term, both in candidates.items() if telling >= set(term.split())}
    chosen: list[Trait] = []
    said: list[str] = []
    for term, (share, strength) in candidates.items():
        phrases = (t for t in candidates if f" {term} " in f" {t} " and not _repeats(t, said))
        usual = (t for t in phrases if candidates[t][0] >= _PHRASE * share)
        term = max(usual, key=lambda phrase: phrase.count(" "), default=term)
        if not _repeats(term, said):
            said += term.split()
            chosen.append(Trait(term, strength))
        if len(chosen) == _MOST_WORDS:
            break
    return chosen


def _repeats(term: str, said: list[str]) -> bool:
    return any(_share_a_stem(word, other) for word in term.split() for other in said)


def _share_a_stem(word: str, other: str) -> bool:
    """Whether they differ at most in their endings."""
    stem = max(4, min(len(word), len(other)) - 2)
    return word[:stem] == other[:stem]
