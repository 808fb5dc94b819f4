import numpy as np
import pytest

from activecc import ActiveCCError, ActiveCCWarning
from activecc.io.row_keys import RowKeys
from activecc.session.events import Answer
from activecc.session.journal import Journal
from activecc.session.journal.changes import EditedError

DIGESTS = np.random.default_rng(0).integers(2**63, size=50_000).astype(np.uint64)
ANSWER = Answer(0, 7, True)


def events(path, digests, ids=None, **options):
    with Journal.open(path, None, {}, keys=RowKeys(digests, ids), **options) as journal:
        if not journal.events and not options:
            journal.append(ANSWER)
        return journal.events


def edited(digests, *rows):
    digests = digests.copy()
    digests[list(rows)] += np.uint64(12345)
    return digests


@pytest.mark.parametrize(
    ("n_rows", "now", "message"),
    [
        (400, edited(DIGESTS[:400], 7), r"an edit in row 7 \(from 0\)\."),
        (400, edited(DIGESTS[:400], *range(7, 77, 10)), r"row 7 .*row 47 \(from 0\) and 2 more"),
        (400, DIGESTS[:403], "started: it has 3 more rows at the end"),
        (50_000, edited(DIGESTS, 41_001), r"row 41000 \(from 0\) or the 3 rows after it"),
    ],
)
def test_edits_are_named_and_can_be_accepted_for_good(tmp_path, n_rows, now, message):
    events(path := tmp_path / "j.jsonl", DIGESTS[:n_rows])
    before = path.read_bytes()
    with pytest.raises(EditedError, match=message):
        events(path, now)
    assert path.read_bytes() == before
    assert events(path, now, accept_changes=True) == events(path, now) == [ANSWER]


@pytest.mark.parametrize(
    ("now", "message"),
    [
        (DIGESTS[:400][::-1], "re-sorted"),
        (DIGESTS[[0, 7, 2, 3, 4, 5, 6, 1, *range(8, 400)]], r"re-sorted .*row 1 "),
        (np.delete(DIGESTS[:400], 390), r"had 400 rows and has 399 .*row 390 "),
        (np.insert(DIGESTS[:400], 390, 1), r"had 400 rows and has 401 .*row 390 "),
        (np.insert(DIGESTS[:400], 399, 1), r"had 400 rows and has 401 .*row 399 "),
        (DIGESTS[400:800], "most rows differ"),
    ],
)
def test_rows_that_moved_cannot_be_accepted(tmp_path, now, message):
    events(path := tmp_path / "j.jsonl", DIGESTS[:400])
    with pytest.raises(ActiveCCError, match=message) as refused:
        events(path, now, accept_changes=True)
    assert "accept" not in str(refused.value).replace(str(path), "")


@pytest.mark.filterwarnings("ignore:.*follow their rows' ids")
def test_with_ids_the_edited_row_is_named_and_can_keep_its_answers(tmp_path):
    path, ids, now = tmp_path / "j.jsonl", list("abcdefgh"), edited(DIGESTS[:8], 7)
    events(path, DIGESTS[:8], ids)
    with pytest.warns(ActiveCCWarning, match="Rows edited: h. .*--accept-changes"):
        assert events(path, now, ids, accept_changes=False) == []
    assert events(path, now, ids, accept_changes=True) == [ANSWER]
    assert events(path, now, ids, accept_changes=False) == [ANSWER]
    with pytest.warns(ActiveCCWarning, match="Rows edited: h"):
        assert events(path, edited(now, 7), ids, accept_changes=False) == []
