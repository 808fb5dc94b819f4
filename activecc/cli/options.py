"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Data = Annotated[
    str,
    typer.Argument(
        metavar="DATA",
        help="A table, a text file, a folder of images, or a bundled set such as iris.",
        show_default=False,
    ),
]
Clusters = Annotated[
    int | None,
    typer.Option("-k", "--clusters", min=1, help="The number of clusters, if you know it."),
]
Seed = Annotated[int, typer.Option("--seed", min=0, help="The same seed gives the same result.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Out = Annotated[
    Path | None,
    typer.Option("--out", "-o", help="Write your table with each row's cluster and confidence."),
]
