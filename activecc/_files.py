"""Files are written whole or not at all, and never over an input."""

from __future__ import annotations

import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from activecc.errors import FileError, InputError, MissingFileError

PathLike = str | os.PathLike[str]

_DRAFT = ".activecc-part-"
_ABANDONED_SECONDS = 24 * 3600


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Give a path to write to, which takes the place of `path` only if all goes well."""
    check_writable(Path(path))
    try:
        if Path(path).exists() and not Path(path).is_file():  # a device or a pipe
            yield Path(path)
            return
        target = Path(path).resolve()
        _delete_abandoned_drafts(target.parent)
        draft = target.with_name(f"{_DRAFT}{secrets.token_hex(6)}{target.suffix}")
        try:
            yield draft
            with draft.open("r+b") as file:
                sync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
        sync_folder(target.parent)
    except FileError:
        raise
    except OSError as error:
        raise FileError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Check the free space, and that no other program has the file open."
        ) from error


def _delete_abandoned_drafts(folder: Path) -> None:
    """A writer that is killed leaves its draft, which only its age tells from a live one."""
    for draft in folder.glob(f"{_DRAFT}*"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


def sync(descriptor: int) -> None:
    """Return once the file would survive a power cut."""
    if sys.platform == "darwin":
        import fcntl

        # There fsync stops at the drive's cache. Network drives refuse this stronger request.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    """Make a new file's name durable. Windows neither needs nor allows this."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            sync(descriptor)
        finally:
            os.close(descriptor)


def check_writable(path: Path) -> None:
    if path.is_dir():
        raise FileError(f"{path} is a folder. Name a file to write.")
    if not path.parent.is_dir():
        raise MissingFileError(f"Cannot write {path}: its folder does not exist. Create it first.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise FileError(f"Cannot write {path}: permission denied. Choose another place.")


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None]) -> None:
    """Refuse, before any work, outputs that cannot be written or would replace another file."""
    taken = [(Path(path), "an input") for path in inputs if path is not None]
    for output in (Path(path) for path in outputs if path is not None):
        check_writable(output)
        for other, role in taken:
            if is_same_file(output, other):
                raise InputError(
                    f"{output} is {role}, and would be overwritten. Name another file."
                )
        taken.append((output, "named for two outputs"))


def is_same_file(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return one.resolve() == other.resolve()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the system's errors about `path` into the package's."""
    try:
        yield
    except FileError:
        raise
    except FileNotFoundError as error:
        raise MissingFileError(f"{path} does not exist. Check the name and the folder.") from error
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror or error}.") from error
