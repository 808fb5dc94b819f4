"""Made-up records of people, some of whom are entered several times and with mistakes."""

from __future__ import annotations

from string import ascii_lowercase, digits

import numpy as np
import pandas as pd

from activecc._arrays import Array

_ROWS_OF_A_PERSON = (0.70, 0.17, 0.07, 0.03, 0.02, 0.01)  # the chances of 1, 2, ...
_PEOPLE_OF_A_HOME = (0.55, 0.25, 0.12, 0.08)

_ONSETS = "b br c ch d f g gr h j k l m n p r s sh st t tr v w z".split()  # noqa: SIM905
_VOWELS = "a a e e i o o u ai ee ou".split()  # noqa: SIM905
_CODAS = ("", "", "", "", "l", "n", "r", "s", "m", "t", "ck", "nd")
_ROADS = {"Street": "St", "Road": "Rd", "Avenue": "Ave", "Lane": "Ln", "Drive": "Dr"}
_HOSTS = ("@example.com", "@example.org", "@example.net", "@mail.example")

# For each column, the chances that a row has a typing error in it, and that it has a gap.
_MISTAKES = {
    "first_name": (0.10, 0.02),
    "surname": (0.10, 0.02),
    "born": (0.05, 0.10),
    "address": (0.12, 0.05),
    "city": (0.06, 0.05),
    "postcode": (0.05, 0.10),
    "phone": (0.05, 0.40),
    "email": (0.05, 0.50),
}


def make_people(n_rows: int, seed: int = 0) -> tuple[pd.DataFrame, Array]:
    """A table of texts in random order, and the person that each row is about.

    A home's people share an address, mostly a surname and often a phone, and a few of them a first
    name or a birthday. Between two rows a person may have moved, or taken another surname.
    """
    rng = np.random.default_rng(seed)
    country = _Country(rng)
    person = _runs(rng, _ROWS_OF_A_PERSON, n_rows)
    people = country.people(person[-1] + 1)
    later = people.copy()
    for columns, share in (
        (["address", "city", "postcode"], 0.25),
        (["phone"], 0.15),
        (["email"], 0.15),
        (["surname"], 0.04),
    ):
        has_changed = rng.random(len(people)) < share
        later.loc[has_changed, columns] = country.changed(people[has_changed])[columns]
    version = person + len(people) * rng.integers(2, size=n_rows)
    order = rng.permutation(n_rows)
    rows = pd.concat([people, later]).iloc[version[order]]
    return _as_entered(rows, rng), person[order]


class _Country:
    """Names and places. The commonest first name has 3% of the people, and surname 1%."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._first_names, self._surnames = _names(rng, 4_000, 2), _names(rng, 100_000, 3)
        self._streets = self._skewed(_names(rng, 20_000, 2), 200_003, 10)
        self._postcodes = _digits(rng.choice(100_000, 30_000, replace=False), 5)
        self._city_of_postcode = self._skewed(_names(rng, 2_000, 3), len(self._postcodes), 2)

    def people(self, n: int) -> pd.DataFrame:
        rng = self._rng
        home = _runs(rng, _PEOPLE_OF_A_HOME, n)
        head = np.searchsorted(home, home)

        def shared(values: Array, chance: float) -> Array:
            return np.where(rng.random(n) < chance, values[head], values)

        days = rng.integers(70 * 365, size=n).astype("timedelta64[D]")
        first_name = shared(self._skewed(self._first_names, n, 5), 0.02)
        surname = shared(self._skewed(self._surnames, n, 10), 0.8)
        columns = {
            "first_name": first_name,
            "surname": surname,
            "born": shared((np.datetime64("1938-01-01") + days).astype(str), 0.02),
            **{name: values[head] for name, values in self._places(n).items()},
            "phone": shared(self._phones(n), 0.4),
            "email": self._emails(first_name, surname),
        }
        return pd.DataFrame(columns, dtype=object)

    def changed(self, people: pd.DataFrame) -> pd.DataFrame:
        """The same people with all else new that can change in a life."""
        n = len(people)
        return people.assign(
            **self._places(n),
            phone=self._phones(n),
            email=self._emails(people["first_name"].to_numpy(), people["surname"].to_numpy()),
            surname=self._skewed(self._surnames, n, 10),
        )

    def _places(self, n: int) -> dict[str, Array]:
        rng = self._rng
        area = rng.integers(len(self._postcodes), size=n)
        street = (area * 12 + rng.integers(12, size=n)) % len(self._streets)  # twelve to a postcode
        number = rng.geometric(1 / 40, n).astype(str).astype(object)
        road = np.array(list(_ROADS), object)[street % len(_ROADS)]
        return {
            "address": number + " " + self._streets[street] + " " + road,
            "city": self._city_of_postcode[area],
            "postcode": self._postcodes[area],
        }

    def _phones(self, n: int) -> Array:
        prefix = _digits(200 + 7 * self._rng.integers(100, size=n), 3)
        return prefix + "-" + _digits(self._rng.integers(10**7, size=n), 7)

    def _emails(self, first_names: Array, surnames: Array) -> Array:
        styles, numbers, hosts = self._rng.integers(
            [3, 200, len(_HOSTS)], size=(len(surnames), 3)
        ).T
        emails = [
            f"{(first + '.', first[0], first)[style]}{last}{number if number < 100 else ''}".lower()
            for first, last, style, number in zip(
                first_names, surnames, styles.tolist(), numbers.tolist(), strict=True
            )
        ]
        return np.array(emails, object) + np.array(_HOSTS, object)[hosts]

    def _skewed(self, values: Array, n: int, flatness: int) -> Array:
        """Drawn by the law of Zipf and Mandelbrot."""
        weights = 1 / (np.arange(len(values)) + flatness)
        return self._rng.choice(values, n, p=weights / weights.sum())


def _as_entered(rows: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    cells = {name: rows[name].to_numpy(object, copy=True) for name in rows}
    first, last, born, address = (cells[n] for n in ("first_name", "surname", "born", "address"))

    def some(share: float) -> Array:
        return np.flatnonzero(rng.random(len(rows)) < share)

    at = some(0.06)  # a short form, or an initial
    first[at] = [a[:n] for a, n in zip(first[at], rng.choice([1, 3, 4], len(at)), strict=True)]
    at = some(0.03)
    first[at], last[at] = last[at], first[at]
    at = some(0.03)  # the day for the month
    born[at] = [f"{a[:4]}-{a[8:]}-{a[5:7]}" if a[8:] <= "12" else a for a in born[at]]
    at = some(0.3)
    address[at] = [f"{a} {_ROADS[b]}" for a, _, b in (one.rpartition(" ") for one in address[at])]
    for name, (typo, gap) in _MISTAKES.items():
        for at in (some(typo / 2), some(typo / 2)):
            draws = rng.random((len(at), 3)).tolist()
            mistype = _mistyped_date if name == "born" else _mistyped
            cells[name][at] = [mistype(a, *b) for a, b in zip(cells[name][at], draws, strict=True)]
        cells[name][some(gap)] = None
    return pd.DataFrame(cells)


def _mistyped(text: str, kind: float, place: float, key: float) -> str:
    """With one character replaced, added, left out, or swapped with the next."""
    at = int(place * len(text))
    before, here, after = text[:at], text[at], text[at + 1 :]
    keys = digits if here.isdigit() else ascii_lowercase
    wrong = keys[int(key * len(keys))]
    ends = (wrong + after, here + wrong + after, after, after[:1] + here + after[1:])
    return before + ends[int(kind * len(ends))] or text


def _mistyped_date(text: str, _: float, place: float, key: float) -> str:
    """With another digit, unless a form would refuse that date."""
    at = (2, 3, 6, 8, 9)[int(place * 5)]
    wrong = f"{text[:at]}{int(key * 10)}{text[at + 1 :]}"
    return wrong if "01" <= wrong[5:7] <= "12" and "01" <= wrong[8:] <= "28" else text


def _runs(rng: np.random.Generator, chances: tuple[float, ...], n: int) -> Array:
    """Such as 0, 0, 1, 2, 2, 2, with these chances for the lengths."""
    return np.arange(n).repeat(1 + rng.choice(len(chances), n, p=chances))[:n]


def _names(rng: np.random.Generator, n: int, most_syllables: int) -> Array:
    parts = [np.array(part, object) for part in (_ONSETS, _VOWELS, _CODAS)]
    names, lengths = np.full(n, "", object), rng.integers(2, most_syllables + 1, n)
    for place in range(most_syllables):
        onset, vowel, coda = (rng.choice(part, n) for part in parts)
        names += np.where(place < lengths, onset + vowel + coda, "")
    return np.array([name.title() for name in names], object)


def _digits(numbers: Array, width: int) -> Array:
    return np.array([f"{number:0{width}}" for number in numbers.tolist()], object)
