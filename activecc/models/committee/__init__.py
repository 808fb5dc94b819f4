"""The model for classes. docs/method.md describes it, and `fit.py` and `step.py` are its core."""

from activecc.models.committee.constants import Constants
from activecc.models.committee.model import CommitteeModel

__all__ = ["CommitteeModel", "Constants"]
