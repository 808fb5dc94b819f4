"""Files are written whole or not at all, and never over an input."""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from activecc.errors import FileError, InputError, MissingFileError

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Give a path to write to, which takes the place of `path` only if all goes well."""
    check_writable(Path(path))
    is_device = Path(path).exists() and not Path(path).is_file()
    target = Path(path) if is_device else Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(6)}.part{target.suffix}")
    try:
        yield target if is_device else draft
        if not is_device:
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except FileError:
        raise
    except OSError as error:
        raise FileError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Check the free space, and that no other program has the file open."
        ) from error
    finally:
        if not is_device:
            draft.unlink(missing_ok=True)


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
