"""The results of `compare`, and what to read from them."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from activecc._files import PathLike
from activecc._text import count
from activecc.errors import ActiveCCWarning, InputError
from activecc.experiments.comparing.cells import SETTINGS, Cell, Curve
from activecc.experiments.comparing.paper_table import ALL_DATA, PaperTable
from activecc.experiments.comparing.tabular import Tabular
from activecc.experiments.scores import SCORES, margin
from activecc.io.tables import write_table

METHOD = ["strategy", "clusterer"]


@dataclass(frozen=True)
class Comparison:
    """The learning curves that `compare` returns.

    Attributes
    ----------
    results : DataFrame
        A row for each cell and number of answers: settings, scores, time, the first warning
        since the row before, and versions.
    failures : DataFrame
        The settings and the error of each cell that failed.
    n_resumed : int
        How many cells were found saved.

    Examples
    --------
    >>> from activecc import load_dataset
    >>> from activecc.experiments import compare
    >>> datasets = {"wine": load_dataset("wine")}
    >>> result = compare(datasets, "random", ["pckmeans", "mpckmeans"], seeds=2, budget=2)
    >>> result.results["answers"].tolist()  # two clusterers, each with two seeds
    [0, 2, 0, 2, 0, 2, 0, 2]
    >>> result.differences("rand")[["first", "second", "difference"]].round(1)
          first     second  difference
    0  pckmeans  mpckmeans        -0.2
    """

    results: pd.DataFrame
    failures: pd.DataFrame
    n_resumed: int = 0

    @classmethod
    def of(
        cls,
        cells: list[Cell],
        curves: dict[Cell, Curve],
        failures: dict[Cell, str],
        n_resumed: int,
    ) -> Comparison:
        rows = [{**vars(cell), **point} for cell in cells for point in curves.get(cell, [])]
        results = pd.DataFrame(rows, columns=None if rows else [*SETTINGS, "answers", *SCORES])
        failed = [{**vars(cell), "error": failures[cell]} for cell in cells if cell in failures]
        return cls(results, pd.DataFrame(failed, columns=[*SETTINGS, "error"]), n_resumed)

    def curves(self, score: str = "ari") -> pd.DataFrame:
        """The mean over seeds and its 95% margin, by data, error rate, method and answers."""
        by_point = self.results.groupby(["data", "error_rate", *METHOD, "answers"], sort=False)
        return by_point[check_score(score)].agg(mean="mean", margin=margin).reset_index()

    def areas(self) -> pd.DataFrame:
        """The area under each cell's curves, over the budget: the mean score along the way."""
        rows = []
        for settings, curve in self.results.groupby(SETTINGS, sort=False):
            answers = curve["answers"].to_numpy()
            areas = np.trapezoid(curve[list(SCORES)], answers, axis=0) / answers[-1]
            rows.append([*settings, *areas])
        return pd.DataFrame(rows, columns=[*SETTINGS, *SCORES])

    def summary(self) -> pd.DataFrame:
        """Each method's mean scores at the budget, and its mean areas (`ari_area`…)."""
        keys, last = ["data", "error_rate", *METHOD], self.results["answers"].max()
        final = self.results[self.results["answers"] == last].groupby(keys, sort=False)
        areas = self.areas().groupby(keys, sort=False)[list(SCORES)].mean().add_suffix("_area")
        return final[list(SCORES)].mean().join(areas).assign(seeds=final.size()).reset_index()

    def differences(self, score: str = "ari", answers: int | None = None) -> pd.DataFrame:
        """Paired 95% intervals for `first` minus `second`: in area, or at a number of `answers`.

        Runs are paired by seed. With several data sets, the rows "(all)" pair each seed's mean
        over them, which speaks of these data sets and not of others.
        """
        values = self.areas() if answers is None else self._at(answers)
        values = values.assign(method=method_names(values))
        rows = []
        for rate, part in values.groupby("error_rate", sort=False):
            table = part.pivot(index=["data", "seed"], columns="method", values=check_score(score))
            for first, second in combinations(part["method"].unique(), 2):
                by_data = (table[first] - table[second]).unstack("data")[part["data"].unique()]
                samples = [(name, by_data[name].dropna()) for name in by_data]
                if len(samples) > 1:
                    samples.append((ALL_DATA, by_data.dropna().mean(axis=1)))
                for name, sample in samples:
                    mean, half = sample.mean(), margin(sample)
                    rows.append(
                        [name, rate, first, second, mean, mean - half, mean + half, len(sample)]
                    )
        columns = ["data", "error_rate", "first", "second", "difference", "low", "high", "seeds"]
        return pd.DataFrame(rows, columns=columns)

    def table(self, score: str = "ari", answers: int | None = None) -> PaperTable:
        """Mean scores and ranks, and Holm-corrected tests: in area, or at some `answers`."""
        runs = self.areas() if answers is None else self._at(answers)
        runs = runs.assign(method=method_names(runs), value=runs[check_score(score)])
        if answers is not None:
            return PaperTable.of(runs, f"{SCORES[score]} after {count(answers, 'answer')}")
        budget = count(self.results["answers"].max(), "answer")
        return PaperTable.of(runs, f"{SCORES[score]}, averaged from 0 to {budget}")

    def _repr_html_(self) -> str:
        failed = self.failures.groupby(["data", *METHOD, "error"], sort=False).size()
        rows = [[*map(str, cause), str(n)] for cause, n in failed.items()]
        header = ["Data", "Strategy", "Clusterer", "Error", "Cells"]
        failures = Tabular("Failed cells:", header, rows, n_labels=4).html() if rows else ""
        with warnings.catch_warnings(action="ignore", category=ActiveCCWarning):
            try:
                return self.table()._repr_html_() + failures
            except InputError:
                return failures

    def _at(self, answers: int) -> pd.DataFrame:
        if answers not in (known := self.results["answers"].unique().tolist()):
            raise InputError(f"There are no scores at {answers} answers. Choose from {known}.")
        return self.results[self.results["answers"] == answers]

    def write(self, path: PathLike) -> None:
        """Write `results` as CSV, or in another table format that the name asks for."""
        write_table(path, list(self.results), self.results.itertuples(index=False))


def method_names(table: pd.DataFrame) -> pd.Series:
    """The strategy, the clusterer or both: whatever tells the table's methods apart."""
    varying = [column for column in METHOD if table[column].nunique() > 1] or METHOD
    return pd.Series([" + ".join(names) for names in table[varying].to_numpy()], table.index)


def check_score(score: str) -> str:
    if score not in SCORES:
        raise InputError(f"The score must be one of {', '.join(SCORES)}, not {score!r}.")
    return score
