"""Optional dependencies, imported on use."""

import importlib
from types import ModuleType

from activecc.errors import MissingExtraError


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs the '{extra}' extra ({error}). "
            f'In the activecc folder, run: pip install ".[{extra}]"'
        ) from error
