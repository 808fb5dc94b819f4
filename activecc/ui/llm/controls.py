"""Control questions: pairs so close, or so far apart, that the features leave little doubt.

A session asks what it is unsure of, and follows the answers. So its own estimate cannot expose
a lone annotator who always says "same".
"""

from __future__ import annotations

from activecc._arrays import Pair
from activecc.session import Session

MOST_CONTROLS = 20
LEAST_CONTROLS = 10  # fewer could not tell a coin from a fair annotator


def control_pairs(session: Session) -> dict[Pair, bool]:
    return session.obvious_pairs(MOST_CONTROLS)


def controls_within(session: Session, budget: int) -> list[Pair]:
    """The controls to ask, which take at most half of a budget."""
    n = budget // 4 * 2
    return list(control_pairs(session))[:n] if n >= LEAST_CONTROLS else []
