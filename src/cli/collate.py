"""The `mouvance collate` command."""

import logging
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import MouvanceError
from .options import Encoding, Output
from .outputs import get_output_paths
from .witnesses import (
    HandsOption,
    PoemIdsOption,
    WitnessesArgument,
    log_input_summary,
    read_input_witnesses,
    reconstruct_arguments,
)

if TYPE_CHECKING:
    from ..collation.model import Collation
    from ..data.documents import Poem

logger = logging.getLogger(__name__)

app = typer.Typer()

OutputFormat = StrEnum("OutputFormat", "words readings workbook tei latex collatex html")
CorrectionsOption = Annotated[
    list[Path] | None,
    typer.Option(
        help="A word corrections file, as saved by the collation page. May be repeated.",
        show_default=False,
    ),
]
RulesOption = Annotated[
    list[Path] | None,
    typer.Option(
        help="A table of forms that are spellings or variants of others. May be repeated.",
        show_default=False,
    ),
]


@app.command("collate")
def run_collate(
    context: typer.Context,
    inputs: WitnessesArgument,
    output: Output = None,
    output_format: Annotated[
        OutputFormat | None,
        typer.Option("--format", help="The output format. The default depends on -o's extension."),
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="ID", help="The witness whose readings are the lemmas.")
    ] = None,
    spelling: Annotated[
        bool, typer.Option(help="Whether the apparatus lists differences of spelling alone.")
    ] = True,
    rules: RulesOption = None,
    corrections: CorrectionsOption = None,
    hands: HandsOption = True,
    poem: PoemIdsOption = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Collate witnesses word by word, and write a table, a workbook, an apparatus or a page."""
    from ..collation.apparatus.formats import APPARATUS_FORMATS, resolve_collation_format

    formats = {
        path: resolve_collation_format(path, output_format) for path in get_output_paths(output)
    }
    if (base is not None or not spelling) and set(APPARATUS_FORMATS).isdisjoint(formats.values()):
        option = "--no-spelling" if base is None else f"--base {base}"
        raise MouvanceError(
            f"{option} applies only to an apparatus, but the output contains every word; "
            "add --format readings, or write .xlsx, .xml, .tex or .html"
        )
    poems = read_input_witnesses(inputs, encoding, poem, hands)
    if base is not None:
        # The page quotes the arguments, in which a path could reveal a local directory.
        base = context.params["base"] = resolve_witness_id("--base", base, poems)
    collation = collate_with_corrections(poems, corrections, encoding, rules)
    for path, format_name in formats.items():
        if format_name == "html":
            from ..web.collation.page import write_collation_page

            command = ["mouvance", "collate", *reconstruct_arguments(context)]
            write_collation_page(path, collation, base=base, spelling=spelling, command=command)
            continue
        from ..collation.apparatus.exports import write_collation

        if format_name in APPARATUS_FORMATS:
            write_collation(path, collation, format_name, base=base, spelling=spelling)
        else:
            write_collation(path, collation, format_name)
    log_collation_summary(collation)


def collate_with_corrections(
    poems: list[Poem],
    correction_paths: list[Path] | None,
    encoding: str,
    rule_paths: list[Path] | None = None,
) -> Collation:
    from ..collation.aligner import collate
    from ..collation.corrections import correct_collation
    from ..memory import disable_gc

    with disable_gc():
        collation = collate(poems, rules=rule_paths or (), encoding=encoding)
    if collation.rules:
        matching_count = len(collation.rules) - len(collation.rule_matches.warnings)
        logger.info(f"Rules applied: {matching_count:,} of {len(collation.rules):,}")
    if correction_paths:
        collation = correct_collation(collation, correction_paths, encoding)
        logger.info(f"Corrections applied: {len(collation.moves) + len(collation.decisions):,}")
    return collation


def log_collation_summary(collation: Collation) -> None:
    log_input_summary(collation.witnesses, list(map(len, collation.words)), "words")
    logger.info(f"The collation has {len(collation.table):,} rows")


def resolve_witness_id(option: str, name: str, poems: list[Poem]) -> str:
    """Return the id of the witness that the value `name` of `option` means.

    `name` is an id or, as a shell completes it, a path. A manuscript means its first hand.
    """
    from ..collation.sigla import find_witness_aliases

    aliases = find_witness_aliases(poems)
    manuscripts = {
        poem.metadata.get("manuscript", poem.id)
        for poem in poems
        if Path(poem.source).resolve() == Path(name).resolve()
    }
    if name not in aliases and len(manuscripts) != 1:
        witness_ids = ", ".join(poem.id for poem in poems)
        raise MouvanceError(f"{option} {name} is not among the witnesses {witness_ids}")
    return aliases[name if name in aliases else manuscripts.pop()][0]
