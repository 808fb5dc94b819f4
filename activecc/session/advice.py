"""When to stop, judged without any truth."""

from __future__ import annotations

from dataclasses import dataclass

from activecc._text import rough_share
from activecc.models.protocol import ComparesRecords
from activecc.session.state import State

ENOUGH = 0.03  # the share of rows that may still change when stopping is advised
ANSWERS_PER_GROUP = 5
# Among duplicates each answer settles few pairs, so what counts is the gain from the next ones.
_FEWEST_ANSWERS, _NEXT_ANSWERS, _WORTHWHILE = 20, 25, 0.01
_ROWS_FOR_AN_ANSWER = 4  # a tiny table has fewer pairs that are worth asking


@dataclass(frozen=True)
class Advice:
    """Whether to stop.

    Attributes
    ----------
    stop : whether more answers are unlikely to be worth their time
    expected_change : float
        The share of rows that answering on to the end would move. Among duplicates, it is the
        share of matching pairs that 25 more answers would put right.
    message : the same, as a sentence
    """

    stop: bool
    expected_change: float
    message: str

    def __str__(self) -> str:
        return self.message


def advise(state: State, exhausted: bool) -> Advice:
    if isinstance(state.model, ComparesRecords) and not exhausted:
        return _on_duplicates(state.model, len(state.stated), state.n_rows)
    unanimous = _unanimous(state)
    if exhausted:
        return Advice(True, 0.0, f"Nothing is left to ask{unanimous and ', but '}{unanimous}.")
    change, n_groups = float(1 - state.place(state.sample)[1].mean()), len(state.partition.ids)
    if unanimous:
        return Advice(False, change, f"Keep going: {unanimous}.")
    # One wrong "same" can join the last two groups, and a single group shows no doubtful rows.
    is_found = n_groups > 1 and len(state.stated) >= ANSWERS_PER_GROUP * (n_groups + 1)
    if not is_found:
        return Advice(False, change, "Keep going: the groups are still being found.")
    share = rough_share(change)
    verdict = "You can stop" if change < ENOUGH else "Keep going"
    return Advice(
        change < ENOUGH, change, f"{verdict}: more answers would move {share} of the rows."
    )


def _on_duplicates(model: ComparesRecords, n_answers: int, n_rows: int) -> Advice:
    gain = model.expected_gain(_NEXT_ANSWERS)
    if n_answers < min(_FEWEST_ANSWERS, n_rows // _ROWS_FOR_AN_ANSWER):
        return Advice(False, gain, "Keep going: it is still learning what makes a match.")
    verdict = "You can stop" if gain < _WORTHWHILE else "Keep going"
    outlook = f"{_NEXT_ANSWERS} more answers would put {rough_share(gain)} of the matches right"
    return Advice(gain < _WORTHWHILE, gain, f"{verdict}: {outlook}.")


def _unanimous(state: State) -> str:
    """Answers of one kind are quickly fitted, and show nothing of where groups begin or end."""
    same, answers = state.stated.must_link, state.standing.answers
    if same.any() != same.all() or sum(a.via != "move" for a in answers) <= ANSWERS_PER_GROUP:
        return ""
    if same.all():
        return 'every answer was "same", so nothing tells groups apart'
    return 'every answer was "different", so nothing shows which rows belong together'
