"""Parameters and helpers shared by the commands that compare witnesses."""

import logging
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..data.files import shorten_paths
from ..errors import MouvanceError
from .outputs import to_value_list

if TYPE_CHECKING:
    from ..data.documents import Poem

logger = logging.getLogger(__name__)

MAX_LISTED_WITNESSES = 12  # With more witnesses, the input summary gives only the totals.

WitnessesArgument = Annotated[
    list[Path],
    typer.Argument(
        metavar="A B [C...]",
        help="The witnesses: files, directories, or one TEI file with an apparatus.",
    ),
]
PoemIdsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--poem",
        metavar="ID",
        help="Use the poem with this id in the inputs as a witness. Repeat for each witness.",
        show_default=False,
    ),
]
HandsOption = Annotated[
    bool,
    typer.Option(
        "--hands/--no-hands",
        help="Read a corrected TEI transcription A as the witnesses A* and Ac.",
    ),
]


def read_input_witnesses(
    input_paths: Sequence[Path],
    encoding: str,
    poem_ids: Sequence[str] | None,
    split_hands: bool = False,
) -> list[Poem]:
    """Read two or more witnesses."""
    from ..data.witnesses import read_witnesses

    poems = read_witnesses(input_paths, encoding, poem_ids or (), split_hands=split_hands)
    if len(poems) < 2:
        raise MouvanceError(
            f"two or more witnesses are needed, got {len(poems)}; "
            "to compare poems of one file, name each with --poem"
        )
    return poems


def log_input_summary(poems: Sequence[Poem], lengths: Sequence[int], unit: str) -> None:
    """Log the `lengths` of `poems`, in `unit` ("words" or "lines"), and the lines not compared."""
    message = f"Read {len(poems):,} witnesses with {sum(lengths):,} {unit}"
    if len(poems) <= MAX_LISTED_WITNESSES:
        message += ": " + ", ".join(
            f"{poem.id} {length:,}" for poem, length in zip(poems, lengths, strict=True)
        )
    if skipped_count := sum(len(poem.lines) - len(poem.reading_lines) for poem in poems):
        message += f". Headings and editors' remarks, which are not compared: {skipped_count:,}"
    logger.info(message)


def reconstruct_arguments(context: typer.Context) -> list[str]:
    """Return the command's non-default arguments, except `--output` and `--corrections`.

    A page adds those two itself to the command that it displays for regenerating it. Pages are
    published, so paths are shortened with `shorten_paths`.
    """
    values_by_parameter = {
        parameter: to_value_list(context.params[parameter.name or ""])
        for parameter in context.command.params
        if parameter.name not in ("output", "corrections")
        and context.params[parameter.name or ""] != parameter.default
    }
    paths = [value for value in chain(*values_by_parameter.values()) if isinstance(value, Path)]
    # The keys are strings because `--base` may repeat the path of a witness.
    short_paths = dict(zip(map(str, paths), shorten_paths(paths), strict=True))
    arguments = []
    for parameter, values in values_by_parameter.items():
        flag = parameter.opts[:1] if parameter.param_type_name == "option" else []
        for value in values:
            if isinstance(value, bool):
                arguments.append((parameter.opts if value else parameter.secondary_opts)[0])
            else:
                arguments += [*flag, short_paths.get(str(value), str(value))]
    return arguments
