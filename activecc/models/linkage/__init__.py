"""The model of duplicates: very many groups, most of them single rows."""

from activecc.models.linkage.matching import Matcher
from activecc.models.linkage.model import LinkageModel

__all__ = ["LinkageModel", "Matcher"]
