"""The errors that a caller can fix, and the package's warning."""


class ActiveCCError(Exception):
    """Base of every error that a caller can fix."""


class InputError(ActiveCCError, ValueError):
    """An argument, or the content of a file, is not usable."""


class LimitError(InputError):
    """The input is past one of the documented size limits."""


class ConflictError(ActiveCCError, ValueError):
    """The constraints contradict each other."""


class InfeasibleError(ActiveCCError, ValueError):
    """It is proven that the given number of clusters cannot satisfy the constraints."""


class GaveUpError(ActiveCCError, RuntimeError):
    """A search stopped with neither a solution nor a proof that there is none."""


class FileError(ActiveCCError, OSError):
    """A file cannot be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A file does not exist."""


class MissingExtraError(ActiveCCError, ImportError):
    """A feature needs an optional dependency that is not installed."""


class ActiveCCWarning(UserWarning):
    """The work goes on, but not quite as asked."""
