"""Buying a language model's answers, several at a time, and each only once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

from activecc._arrays import Pair
from activecc.oracles import LanguageModelOracle
from activecc.session import Session
from activecc.session.events import Answer, Event
from activecc.ui.llm.controls import controls_within


def bought_pairs(events: Iterable[Event], annotator: str) -> set[Pair]:
    """All that an annotator was ever asked, even if the answer was withdrawn since."""
    answers = (e for e in events if isinstance(e, Answer) and e.annotator == annotator)
    return {(answer.i, answer.j) for answer in answers}


def next_pairs(
    session: Session, annotator: str, n: int, bought: set[Pair], controls: list[Pair]
) -> list[Pair]:
    """Up to `n` questions that the annotator has not had. The controls come first."""
    if first := [pair for pair in controls if pair not in bought]:
        return first[:n]
    standing = {(a.i, a.j) for a in session.answers if a.annotator == annotator}
    offered = session.ask_batch(n + len(bought - standing), annotator=annotator)
    return [(q.i, q.j) for q in offered if (q.i, q.j) not in bought][:n]


def buy_answers(
    session: Session, oracle: LanguageModelOracle, bought: set[Pair], budget: int, at_once: int
) -> Iterator[list[Pair]]:
    """Add to `bought` until it holds `budget` pairs, and yield each batch once it is recorded."""
    lock, controls = Lock(), controls_within(session, budget)

    # Each thread records its own answer, so neither Ctrl-C nor another's error can lose it.
    def buy(pair: Pair) -> Pair:
        answer = oracle.query(*pair)
        with lock:
            session.tell(pair, answer, annotator=oracle.annotator)
            bought.add(pair)
        return pair

    with ThreadPoolExecutor(at_once) as pool:
        while (left := budget - len(bought)) > 0:
            pairs = next_pairs(session, oracle.annotator, min(at_once, left), bought, controls)
            if not pairs:
                return
            yield list(pool.map(buy, pairs))
