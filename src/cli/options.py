"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Encoding = Annotated[str, typer.Option(help="The character encoding of the input text files.")]
Inputs = Annotated[
    list[Path],
    typer.Argument(
        metavar="INPUT...",
        help="Files or directories of plain text, Word, TEI, ALTO, PAGE, SKVR XML, tables or "
        "JSON Lines.",
    ),
]
Output = Annotated[
    list[Path] | None,
    typer.Option(
        "--output",
        "-o",
        help="An output file, whose extension selects the format. Can be repeated. "
        "The default is standard output.",
        show_default=False,
    ),
]
