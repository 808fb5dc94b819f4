"""Experiments: the 2006 paper, its open questions, and comparisons of methods."""

from activecc.experiments.comparing.comparison import Comparison
from activecc.experiments.comparing.grid import compare
from activecc.experiments.comparing.paper_table import PaperTable
from activecc.experiments.paper2006.choosing_metrics import (
    coherence_by_dissimilarity,
    gain_from_choosing_metrics,
    rank_metrics,
)
from activecc.experiments.paper2006.choosing_sets import gain_from_choosing_sets
from activecc.experiments.paper2006.metric_learning import (
    coherence_by_iteration,
    coherence_while_learning,
)
from activecc.experiments.paper2006.open_questions import OpenQuestions, open_questions
from activecc.experiments.paper2006.replication import Replication, replicate
from activecc.experiments.sampling import random_constraints

__all__ = [
    "Comparison",
    "OpenQuestions",
    "PaperTable",
    "Replication",
    "coherence_by_dissimilarity",
    "coherence_by_iteration",
    "coherence_while_learning",
    "compare",
    "gain_from_choosing_metrics",
    "gain_from_choosing_sets",
    "open_questions",
    "random_constraints",
    "rank_metrics",
    "replicate",
]
