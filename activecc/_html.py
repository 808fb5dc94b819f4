"""HTML from the Jinja2 templates in `_templates`, in which users' text can only be text."""

from __future__ import annotations

from jinja2 import Environment, PackageLoader, StrictUndefined

from activecc._text import count, listing, printable, shorten


def render(template: str, **values: object) -> str:
    return _ENVIRONMENT.get_template(template).render(values)


def percent(share: float) -> str:
    """Never 0% for some, nor 100% for nearly all."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _without_control_codes(value: object) -> object:
    """Escaping leaves them in, and a lone surrogate could not even be written to a file."""
    is_rendered = hasattr(value, "__html__")
    return printable(value) if isinstance(value, str) and not is_rendered else value


_ENVIRONMENT = Environment(
    loader=PackageLoader("activecc", "_templates"),
    autoescape=True,
    finalize=_without_control_codes,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters.update(
    counted=count, listing=listing, percent=percent, shorten=shorten, thousands="{:,}".format
)
