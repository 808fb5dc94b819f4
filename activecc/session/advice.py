"""When to stop, judged without any truth."""

from __future__ import annotations

from dataclasses import dataclass

from activecc.session.state import State

ENOUGH = 0.03  # the share of rows that may still change when stopping is advised
ANSWERS_PER_GROUP = 5


@dataclass(frozen=True)
class Advice:
    """Whether to stop.

    Attributes
    ----------
    stop : whether more answers are unlikely to be worth their time
    expected_change : the share of rows that answering on to the end would move
    message : the same, as a sentence
    """

    stop: bool
    expected_change: float
    message: str

    def __str__(self) -> str:
        return self.message


def advise(state: State, exhausted: bool) -> Advice:
    if exhausted:
        return Advice(True, 0.0, "Nothing is left to ask.")
    change = float(1 - state.place(state.sample)[1].mean())
    if len(state.stated) < ANSWERS_PER_GROUP * (len(state.partition.ids) + 1):
        return Advice(False, change, "Keep going: the groups are still being found.")
    share = "under 1%" if change < 0.01 else f"about {change:.0%}"
    verdict = "You can stop" if change < ENOUGH else "Keep going"
    return Advice(
        change < ENOUGH, change, f"{verdict}: more answers would move {share} of the rows."
    )
