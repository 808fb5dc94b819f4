"""All four of the paper's open questions, on its own data sets."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import pandas as pd

from activecc.experiments.paper2006.choosing_metrics import (
    coherence_by_dissimilarity,
    gain_from_choosing_metrics,
)
from activecc.experiments.paper2006.choosing_sets import gain_from_choosing_sets
from activecc.experiments.paper2006.metric_learning import coherence_while_learning
from activecc.experiments.paper2006.replication import PAPER_DATA
from activecc.experiments.scores import mean_and_margin
from activecc.experiments.workers import run_all
from activecc.features.bundled import load_dataset


@dataclass(frozen=True)
class OpenQuestions:
    """What `open_questions` returns. In each table the data set is the first level of the index.

    Attributes
    ----------
    choosing_sets : DataFrame
        The result of `gain_from_choosing_sets`.
    dissimilarities : DataFrame
        The result of `coherence_by_dissimilarity`.
    choosing_metrics : DataFrame
        The result of `gain_from_choosing_metrics`.
    learning : DataFrame
        The result of `coherence_while_learning`.

    Examples
    --------
    >>> from activecc.experiments import open_questions
    >>> open_questions(n_rounds=1).rise().loc["wine", "mean"].round(2).to_dict()
    {'strict': -0.41, 'graded': 0.06, 'local': 0.06}
    """

    choosing_sets: pd.DataFrame
    dissimilarities: pd.DataFrame
    choosing_metrics: pd.DataFrame
    learning: pd.DataFrame

    def rise(self) -> pd.DataFrame:
        """The change in each kind of coherence from Euclidean to the last learned metric."""
        by_round = self.learning.groupby(["data", "round"])
        change = by_round.last() - by_round.first()
        return pd.concat({name: mean_and_margin(part) for name, part in change.groupby("data")})


def open_questions(n_rounds: int = 100, *, jobs: int = 1, seed: int = 0) -> OpenQuestions:
    """Run the four experiments with their default settings on the paper's data, unscaled.

    Parameters
    ----------
    n_rounds : int
        How many times each experiment is repeated on each data set.
    jobs : int
        The number of processes; -1 is one for each core.
    seed : int
        The seed of all that is drawn.

    Examples
    --------
    >>> from activecc.experiments import open_questions
    >>> gains = open_questions(n_rounds=1).choosing_metrics.loc["wine", "mean"]
    >>> gains[["always raw", "by graded"]].round().tolist()
    [-9.0, 13.0]
    """
    experiments = (
        gain_from_choosing_sets,
        coherence_by_dissimilarity,
        gain_from_choosing_metrics,
        coherence_while_learning,
    )
    tasks = [
        partial(experiment, *load_dataset(name), n_rounds=n_rounds, random_state=seed)
        for experiment in experiments
        for name in PAPER_DATA
    ]
    results = iter(run_all(tasks, jobs, "Open questions"))
    by_data = [{name: next(results) for name in PAPER_DATA} for _ in experiments]
    return OpenQuestions(*(pd.concat(tables, names=["data"]) for tables in by_data))
