"""A question, with the scores that it was chosen by."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    """Do rows `i` and `j` belong together?

    Attributes
    ----------
    informativeness : the chance that the answer changes the current groups
    coherence : the expected graded coherence with the constraints held
    reach : the pairs of rows that a surprising answer would put right
    p_same : the chance that the answer is "same"
    score : what the strategy made of these
    check : whether earlier answers settle the pair, so that it is asked to test them

    Examples
    --------
    >>> from activecc import Session, load_dataset
    >>> X, y = load_dataset("iris")
    >>> session = Session(X, random_state=0)
    >>> question = session.ask()
    >>> question.check, round(question.p_same, 1)
    (False, 0.4)
    >>> session.tell(question, y[question.i] == y[question.j])
    """

    i: int
    j: int
    informativeness: float
    coherence: float
    reach: float
    p_same: float
    score: float
    check: bool


@dataclass(frozen=True)
class Choice:
    """With which of the `examples` does `row` belong?

    Attributes
    ----------
    examples : a sure row of each of the row's likeliest clusters, the likeliest first
    clusters : the ids of those clusters

    Examples
    --------
    >>> from activecc import Session, load_dataset
    >>> X, y = load_dataset("iris")
    >>> session = Session(X, 3, random_state=0)
    >>> choice = session.ask_choice()
    >>> sorted(choice.clusters)
    [0, 1, 2]
    >>> alike = [row for row in choice.examples if y[row] == y[choice.row]]
    >>> session.choose(choice, alike[0] if alike else None)
    """

    row: int
    examples: tuple[int, ...]
    clusters: tuple[int, ...] = ()
