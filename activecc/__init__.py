"""Cluster data by answering a few same-or-different questions."""

import lazy_loader as _lazy_loader

# Each name in __init__.pyi is imported on first use, since scikit-learn takes seconds to load.
__getattr__, __dir__, _ = _lazy_loader.attach_stub(__name__, __file__)

__version__ = "0.2.0"

__all__ = [
    "ActiveCCError",
    "ActiveCCWarning",
    "COPKMeans",
    "Candidates",
    "Choice",
    "CommitteeClustering",
    "Conflict",
    "ConflictError",
    "Constraint",
    "ConstraintSet",
    "Featuriser",
    "GaveUpError",
    "InfeasibleError",
    "LabelOracle",
    "LanguageModelOracle",
    "MKMeans",
    "MPCKMeans",
    "Model",
    "PCKMeans",
    "Proposal",
    "PruneResult",
    "Question",
    "Session",
    "coherence",
    "informativeness",
    "load_dataset",
    "load_model",
    "open_session",
    "prune",
    "rank_sets",
    "read_constraints",
    "write_constraints",
]
