"""The journal finds its records again in data that has changed."""

import base64
import json
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from activecc import ActiveCCError, open_session
from activecc.io.row_keys import RowKeys, matrix_keys
from activecc.session.events import Answer
from activecc.session.journal import Journal
from activecc.session.journal.changes import EditedError

rng = np.random.default_rng(0)
X, OTHER = rng.normal(size=(2, 400, 6))
N = len(X)


def begin(path, keys):
    """Each row is answered against the next, so the answers show where every row has gone."""
    with Journal.open(path, None, {}, keys=keys) as journal:
        journal.append(*(Answer(n, n + 1, True, n + 1) for n in range(len(keys.digests) - 1)))
    return path


def answers(path, keys, **options):
    with Journal.open(path, None, {}, keys=keys, **options) as journal:
        return {int(a.weight) - 1: {a.i, a.j} for a in journal.events}


def expected(origins, n_rows=N):
    """`origins` has each row's first position, or −1."""
    now = {origin: row for row, origin in enumerate(origins)}
    return {n: {now[n], now[n + 1]} for n in range(n_rows - 1) if n in now and n + 1 in now}


def edited(rows, *which, columns=slice(1)):
    rows = rows.copy()
    rows[list(which), columns] += 1
    return rows


SHUFFLED, ALL, NEW = rng.permutation(N), np.arange(N), np.full(5, -1)
CHANGES = {
    "sorted": (X[SHUFFLED], SHUFFLED),
    "cut down": (X[::9], ALL[::9]),
    "sorted, cut and extended": (np.r_[OTHER[:5], X[SHUFFLED[9:]]], np.r_[NEW, SHUFFLED[9:]]),
    "the end replaced": (np.r_[X[:-5], OTHER[:5]], np.r_[ALL[:-5], NEW]),
    "a run replaced": (np.r_[X[:9], OTHER[:5], X[14:]], np.r_[ALL[:9], NEW, ALL[14:]]),
    "cells edited": (edited(X, 0, 7, 8, 9, N - 1), ALL),
    "one row replaced": (edited(X, 7, columns=slice(None)), np.where(ALL == 7, -1, ALL)),
    "edited beside a new row": (np.insert(edited(X, 7), 7, OTHER[0], 0), np.insert(ALL, 7, -1)),
    "edited beside a removed row": (np.delete(edited(X, 7), 8, 0), np.delete(ALL, 8)),
    "a new row where one was, by chance": (
        np.r_[X[1:7], OTHER[:1], X[8:], OTHER[1:2]],
        np.r_[ALL[1:7], -1, ALL[8:], -1],
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_answers_follow_their_rows_there_and_back(tmp_path, change):
    path, (now, origins) = begin(tmp_path / "j", matrix_keys(X)), CHANGES[change]
    assert answers(path, matrix_keys(now)) == expected(origins)
    size = path.stat().st_size
    assert answers(path, matrix_keys(now)) == expected(origins) and path.stat().st_size == size
    assert answers(path, matrix_keys(X)) == expected(ALL)


def test_a_column_may_change_in_every_row(tmp_path):
    found = answers(begin(tmp_path / "j", matrix_keys(X)), matrix_keys(edited(X, *ALL)))
    assert len(found) > 0.97 * N and found.items() <= expected(ALL).items()


def test_of_equal_rows_the_one_that_was_removed_is_known_by_its_neighbours(tmp_path):
    twins = X.copy()
    twins[[5, 50, 90]] = X[0]
    path = begin(tmp_path / "j", matrix_keys(twins))
    assert answers(path, matrix_keys(np.delete(twins, 50, 0))) == expected(np.delete(ALL, 50))


def test_rows_written_anew_keep_their_answers_if_the_user_says_so(tmp_path):
    path, now = begin(tmp_path / "j", matrix_keys(X)), edited(X, 7, 8, columns=slice(None))
    assert answers(path, matrix_keys(now), accept_changes=True) == expected(ALL)


@pytest.mark.parametrize("accept_changes", [False, True])
def test_other_data_is_refused(tmp_path, accept_changes):
    before = (path := begin(tmp_path / "j", matrix_keys(X))).read_bytes()
    with pytest.raises(ActiveCCError, match="none of its rows is known"):
        answers(path, matrix_keys(OTHER), accept_changes=accept_changes)
    assert path.read_bytes() == before


def test_distances_whose_rows_were_swapped_are_not_taken_for_edited_ones(tmp_path):
    distances, order = np.abs(X[:, :1] - X[:, 0]), np.r_[1, 0, ALL[2:]]
    path = begin(tmp_path / "j", matrix_keys(distances))
    with pytest.raises(ActiveCCError, match="data has changed"):
        answers(path, matrix_keys(distances[np.ix_(order, order)]))


def with_ids(rows, origins):
    return replace(matrix_keys(rows), ids=[f"id{origin}" for origin in origins])


def test_an_id_keeps_its_answers_through_any_edit(tmp_path):
    path = begin(tmp_path / "j", with_ids(X, ALL))
    now = np.r_[OTHER[:99], edited(X, *ALL)[99:]][SHUFFLED[9:]]
    assert answers(path, with_ids(now, SHUFFLED[9:])) == expected(SHUFFLED[9:])
    assert answers(path, with_ids(X, ALL)) == expected(ALL)


@pytest.mark.parametrize(("now", "cause"), [(X[::-1], "had other ids"), (OTHER, "are unlike")])
def test_ids_that_are_only_row_numbers_are_doubted(tmp_path, now, cause):
    path = begin(tmp_path / "j", with_ids(X, ALL))
    with pytest.raises(EditedError, match=cause):
        answers(path, with_ids(now, ALL))
    assert answers(path, with_ids(now, ALL), accept_changes=True) == expected(ALL)


def test_an_older_copy_is_known_in_any_order(tmp_path):
    path = begin(tmp_path / "j", matrix_keys(X))
    answers(path, matrix_keys(edited(X, 7, columns=slice(2))))
    assert answers(path, matrix_keys(X[SHUFFLED])) == expected(SHUFFLED)


def of_cells(*columns):
    return open_session(pd.DataFrame(dict(enumerate(columns)))).dataset.keys(
        ["0", "1"][: len(columns)]
    )


def test_typos_in_single_words_and_a_full_stop_in_sorted_texts(tmp_path):
    words = ["apple", "pear", "quince", "medlar", "cherry", "currant", "grape", "lemon"]
    path = begin(tmp_path / "words", of_cells(words))
    mended = ["aple", *words[1:3], *words[4:7], "lemmon"]
    assert answers(path, of_cells(mended)) == expected([0, 1, 2, 4, 5, 6, 7], 8)
    texts = [f"where can I buy one {word}" for word in words]
    path = begin(tmp_path / "texts", of_cells(texts))
    assert answers(path, of_cells([f"{t}." for t in texts[::-1]])) == expected(range(7, -1, -1), 8)


def test_a_value_is_renamed_in_a_table_full_of_equal_rows(tmp_path):
    colours, sizes = (
        rng.choice(["red", "green", "blue", "black"], N),
        rng.choice(["small", "large"], N),
    )
    path = begin(tmp_path / "j", of_cells(colours, sizes))
    assert answers(path, of_cells(np.char.replace(colours, "red", "reed"), sizes)) == expected(ALL)


def version_2(path, digests, n_answered=N):
    """As release 0.1.0 wrote it: with 16 bits of each row's digest, or of each run's."""
    run = -(-len(digests) // 2**14)
    weighted = digests * (np.arange(len(digests), dtype=np.uint64) % run * 2 + 1)
    marks = np.add.reduceat(weighted, np.arange(0, len(digests), run)).astype("<u2")
    data = {"rows": len(digests), "fingerprint": RowKeys(digests).fingerprint(), "ids": False}
    data["marks"] = base64.b64encode(marks.tobytes()).decode()
    said = (
        {"n": n + 1, "event": "answer", "rows": [n, n + 1], "same": True, "weight": n + 1}
        for n in range(n_answered - 1)
    )
    lines = [{"activecc_journal": 2, "settings": {}, "data": data}, *said]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


@pytest.mark.parametrize("change", ["sorted", "sorted, cut and extended"])
def test_a_version_2_journal_follows_its_rows_by_their_marks(tmp_path, change):
    path, (now, origins) = version_2(tmp_path / "j", matrix_keys(X).digests, 30), CHANGES[change]
    assert answers(path, matrix_keys(now)) == expected(origins, 30)


def test_a_version_2_journal_asks_where_its_marks_cannot_tell(tmp_path):
    digests = rng.integers(2**63, size=50_000).astype(np.uint64)
    with pytest.raises(ActiveCCError, match="Resume it once on the data as it was"):
        answers(
            version_2(tmp_path / "j", digests[:5_000]), RowKeys(rng.permutation(digests[:5_000]))
        )
    path, now = version_2(tmp_path / "j", digests), digests.copy()
    with pytest.raises(ActiveCCError, match="Resume it once on the data as it was"):
        answers(path, RowKeys(np.insert(digests, 49_990, 1)), accept_changes=True)
    now[7] += np.uint64(1)
    with pytest.raises(EditedError, match="cannot tell which"):
        answers(path, RowKeys(now))
    with warnings.catch_warnings(action="error"):
        assert answers(path, RowKeys(now), accept_changes=True) == expected(ALL)
