"""Answering in the terminal."""

from activecc.ui.terminal.loop import run_terminal

__all__ = ["run_terminal"]
