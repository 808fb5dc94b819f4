"""The loop: ask, tell, remember."""

from activecc.session.advice import Advice
from activecc.session.session import Session

__all__ = ["Advice", "Session"]
