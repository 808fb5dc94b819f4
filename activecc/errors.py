"""The errors that a caller can fix, and the package's warning."""


class ActiveCCError(Exception):
    """The base of every error that a caller can fix.

    Each such error is also the matching built-in one, such as `ValueError` or `OSError`. Its
    message gives the cause and the cure.

    Examples
    --------
    >>> from activecc import ActiveCCError, read_constraints
    >>> try:
    ...     read_constraints("missing.csv")
    ... except ActiveCCError as error:
    ...     print(isinstance(error, FileNotFoundError))
    True
    """


class InputError(ActiveCCError, ValueError):
    """An argument, or the content of a file, is not usable."""


class LimitError(InputError):
    """The input is past one of the documented size limits."""


class ConflictError(ActiveCCError, ValueError):
    """The constraints contradict each other. The message shows a chain that proves it.

    Examples
    --------
    >>> from activecc import ConflictError, ConstraintSet
    >>> try:
    ...     ConstraintSet(ml=[(0, 1), (1, 2)], cl=[(0, 2)]).closure()
    ... except ConflictError as error:
    ...     print(error)  # doctest: +NORMALIZE_WHITESPACE
    The constraints are contradictory: cannot-link 0 ≠ 2 contradicts the must-link chain 0 = 1 = 2.
    Correct one of these, or prune the set.
    """


class InfeasibleError(ActiveCCError, ValueError):
    """It is proven that the given number of clusters cannot satisfy the constraints.

    Examples
    --------
    Three rows that must all be apart do not fit into two clusters.

    >>> from activecc import COPKMeans, InfeasibleError
    >>> try:
    ...     COPKMeans(2).fit([[0], [1], [2]], cl=[(0, 1), (1, 2), (0, 2)])
    ... except InfeasibleError as error:
    ...     print(error)  # doctest: +NORMALIZE_WHITESPACE
    The constraints are impossible with 2 clusters: rows 0, 1, 2, with the rows linked to them,
    must all be apart. Allow more clusters, or prune the constraints.
    """


class GaveUpError(ActiveCCError, RuntimeError):
    """A search stopped with neither a solution nor a proof that there is none.

    Whether three or more clusters can satisfy a set of cannot-links is an NP-complete question, so
    `COPKMeans` limits its search.

    Examples
    --------
    Fall back on soft constraints where the hard ones cannot be met, with or without a proof.

    >>> from activecc import COPKMeans, GaveUpError, InfeasibleError, PCKMeans
    >>> X, apart = [[0], [1], [9]], [(0, 1), (1, 2), (0, 2)]
    >>> try:
    ...     model = COPKMeans(2).fit(X, cl=apart)
    ... except (GaveUpError, InfeasibleError):
    ...     model = PCKMeans(2, penalty=1, init=[[0], [9]]).fit(X, cl=apart)
    >>> model.labels_.tolist()
    [0, 0, 1]
    """


class FileError(ActiveCCError, OSError):
    """A file cannot be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A file does not exist."""


class MissingExtraError(ActiveCCError, ImportError):
    """A feature needs an optional dependency that is not installed."""


class ActiveCCWarning(UserWarning):
    """The work goes on, but not quite as asked.

    Examples
    --------
    This set was made for ten rows, and meets data that has four.

    >>> import warnings
    >>> from activecc import ActiveCCWarning, ConstraintSet, PCKMeans
    >>> constraints = ConstraintSet(ml=[(0, 1)], n_rows=10)
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     model = PCKMeans(2).fit([[0], [1], [8], [9]], constraints=constraints)
    >>> [warning.category is ActiveCCWarning for warning in caught]
    [True]
    """
