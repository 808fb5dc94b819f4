"""Informativeness and coherence of constraint sets (Wagstaff, Basu and Davidson 2006)."""

from activecc.measures.agreement import Estimate, coherence, estimate_coherence
from activecc.measures.information import informativeness
from activecc.measures.ranking import RandomBaseline, RankedSet, random_baseline, rank_sets

__all__ = [
    "Estimate",
    "RandomBaseline",
    "RankedSet",
    "coherence",
    "estimate_coherence",
    "informativeness",
    "random_baseline",
    "rank_sets",
]
