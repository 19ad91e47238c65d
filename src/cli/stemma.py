"""The `mouvance stemma` command."""

import logging
from typing import Annotated

import typer

from .collate import (
    CorrectionsOption,
    RulesOption,
    collate_with_corrections,
    log_collation_summary,
    resolve_witness_id,
)
from .options import Encoding, Output
from .outputs import get_output_paths
from .witnesses import HandsOption, PoemIdsOption, WitnessesArgument, read_input_witnesses

logger = logging.getLogger(__name__)

app = typer.Typer()


@app.command("stemma")
def run_stemma(
    inputs: WitnessesArgument,
    output: Output = None,
    root: Annotated[
        str | None, typer.Option(metavar="ID", help="The witness at which the tree is rooted.")
    ] = None,
    bootstrap: Annotated[
        int, typer.Option(min=0, metavar="N", help="The number of bootstrap replicates, or 0.")
    ] = 1_000,
    rules: RulesOption = None,
    corrections: CorrectionsOption = None,
    hands: HandsOption = True,
    poem: PoemIdsOption = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Group witnesses by their variants; write a tree (.nwk, .svg) or a matrix (.phy, .nex)."""
    from ..collation.stemma.exports import resolve_stemma_format, write_stemma
    from ..collation.stemma.tree import build_stemma, validate_witness_count

    output_paths = get_output_paths(output)
    for path in output_paths:
        resolve_stemma_format(path)  # Reject an unknown extension before any work is done.
    poems = read_input_witnesses(inputs, encoding, poem, hands)
    validate_witness_count(len(poems))
    root = None if root is None else resolve_witness_id("--root", root, poems)
    collation = collate_with_corrections(poems, corrections, encoding, rules)
    stemma = build_stemma(collation, root=root, bootstrap=bootstrap)
    for path in output_paths:
        write_stemma(path, stemma)
    log_collation_summary(collation)
    logger.info(
        f"The distances are based on {stemma.variation_unit_count:,} substantive variation units. "
        f"The tree {'has no root' if root is None else f'is rooted on {root}'}, "
        "and cannot show contamination"
    )
