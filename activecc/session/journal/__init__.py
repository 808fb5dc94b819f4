"""A session's events on disk, as JSON Lines. docs/reference/journal.md defines the format."""

from activecc.session.journal.journal import Journal

__all__ = ["Journal"]
