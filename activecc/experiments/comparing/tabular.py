"""Tables as LaTeX, Markdown and HTML. Names stay text in all three."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from activecc._html import render
from activecc._text import printable

_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # after \\ these would be read as its arguments
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "−": "$-$",
        "–": "--",
    }
)
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$@]|:(?=//)")


class Bold(str):
    """A cell that is set in bold."""


@dataclass(frozen=True)
class Tabular:
    """Finished cells: `n_labels` columns of names, then figures. A rule precedes the `footer`."""

    caption: str
    header: list[str]
    body: list[list[str]]
    footer: tuple[list[str], ...] = ()
    n_labels: int = 1

    def latex(self) -> str:
        """A table environment. It needs the booktabs package."""

        def line(cells: list[str]) -> str:
            return " & ".join(_set(cell, _latex, r"\textbf{{{}}}") for cell in cells) + r" \\"

        return "\n".join(
            [
                r"\begin{table}",
                r"\centering",
                rf"\caption{{{_latex(self.caption)}}}",
                rf"\begin{{tabular}}{{{''.join(self._by_column('l', 'r'))}}}",
                r"\toprule",
                line(self.header),
                r"\midrule",
                *map(line, self.body),
                *([r"\midrule", *map(line, self.footer)] if self.footer else []),
                r"\bottomrule",
                r"\end{tabular}",
                r"\end{table}",
            ]
        )

    def markdown(self) -> str:
        rows = [self.header, *self.body, *self.footer]
        cells = [[_set(cell, _markdown, "**{}**") for cell in row] for row in rows]
        cells.insert(1, self._by_column("---", "---:"))
        return "\n".join([_markdown(self.caption), "", *(f"| {' | '.join(r)} |" for r in cells)])

    def html(self) -> str:
        sides = self._by_column("left", "right")
        return render("tabular.html", table=self, sides=sides, is_bold=_is_bold)

    def _by_column(self, label: str, figure: str) -> list[str]:
        return [label if place < self.n_labels else figure for place in range(len(self.header))]


def _is_bold(cell: str) -> bool:
    return isinstance(cell, Bold)


def _set(cell: str, escape: Callable[[str], str], bold: str) -> str:
    text = escape(" ".join(printable(cell).split()))
    return bold.format(text) if _is_bold(cell) else text


def _latex(text: str) -> str:
    return text.translate(_LATEX)


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", text)
