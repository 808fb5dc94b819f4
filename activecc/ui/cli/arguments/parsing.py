"""From a dataclass of arguments to a function that typer can call."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from pkgutil import resolve_name
from typing import Any


def as_command(arguments: type, work: str) -> Callable[..., None]:
    """Offer the fields of `arguments` as options, and import `work`, a "module:function", to run.

    A field that is itself a dataclass is a group of options, which several commands may share.
    """

    def command(**values: Any) -> None:
        from activecc._blockwise import running_on

        with running_on(values.get("blocks_on")):
            resolve_name(work)(_gather(arguments, values))

    options = [option.replace(kind=option.KEYWORD_ONLY) for option in _options(arguments)]
    command.__signature__ = inspect.Signature(options)  # type: ignore[attr-defined]
    command.__annotations__ = {option.name: option.annotation for option in options}
    command.__doc__ = arguments.__doc__
    return command


def _options(group: Any) -> Iterator[inspect.Parameter]:
    for field in inspect.signature(group).parameters.values():
        yield from _options(field.annotation) if is_dataclass(field.annotation) else [field]


def _gather(group: Any, values: dict[str, Any]) -> Any:
    fields = inspect.signature(group).parameters.values()
    return group(
        **{
            f.name: _gather(f.annotation, values) if is_dataclass(f.annotation) else values[f.name]
            for f in fields
        }
    )
