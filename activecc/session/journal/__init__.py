"""A session's log on disk."""

from activecc.session.journal.journal import Journal
from activecc.session.journal.store import Store

__all__ = ["Journal", "Store"]
