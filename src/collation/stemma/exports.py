"""Export of a stemma as Newick, NEXUS, PHYLIP, an image, or a table of distances."""

import logging
import re
from pathlib import Path

import numpy as np

from ...data.files import StrPath, open_output
from ...data.tables import TABLE_FORMATS, write_tables
from ...errors import MouvanceError
from .newick import quote_name
from .tree import Stemma

logger = logging.getLogger(__name__)

# The states of IQ-TREE's morphological data. A rarer reading of a unit is written as missing.
STATE_SYMBOLS = "0123456789ABCDEFGHIJKLMNOPQRSTUV"
MISSING_SYMBOL = "?"

_FORMAT_BY_EXTENSION = {
    **dict.fromkeys(("", "nwk", "newick", "tre", "tree", "txt"), "newick"),
    **dict.fromkeys(("nex", "nexus", "nxs"), "nexus"),
    **dict.fromkeys(("phy", "phylip"), "phylip"),
    **dict.fromkeys(("svg", "png", "pdf"), "image"),
    **dict.fromkeys(TABLE_FORMATS, "table"),
}


def resolve_stemma_format(path: StrPath | None) -> str:
    """Return `newick`, `nexus`, `phylip`, `image` or `table`, by the extension of `path`."""
    extension = Path(path or "").suffix.lower().lstrip(".")
    if extension not in _FORMAT_BY_EXTENSION:
        extensions = ", ".join(filter(None, _FORMAT_BY_EXTENSION))
        raise MouvanceError(f"{path}: the extension must be one of {extensions}, got {extension}")
    return _FORMAT_BY_EXTENSION[extension]


def write_stemma(path: StrPath | None, stemma: Stemma) -> None:
    """Write a stemma in the format that the file's extension selects.

    Args:
        path: The output file: `.nwk` for the tree in Newick, `.svg`, `.png` or `.pdf` for an image
            of it, `.phy` for the characters in PHYLIP, `.nex` for the characters, the distances
            and the tree in NEXUS, or a table such as `.tsv` for the distances. None or `-` writes
            Newick to standard output.
        stemma: The result of `build_stemma`.

    Raises:
        MouvanceError: If the extension is unknown, if a PHYLIP file would have no characters or
            two equal names, or if the file cannot be written.

    Example:
        >>> write_stemma("tree.svg", build_stemma(collate(["A.txt", "B.txt", "C.txt"])))
    """
    output_format = resolve_stemma_format(path)
    if output_format == "table":
        write_tables([path], stemma.to_table())
    elif output_format == "image" and path is not None:
        from .plot import draw_tree

        draw_tree(path, stemma.tree, stemma.replicate_count)
    else:
        formatters = {"nexus": _format_nexus, "phylip": _format_phylip}
        text = formatters.get(output_format, Stemma.to_newick)(stemma)
        with open_output(path) as file:
            file.write(text)


def _format_sequences(stemma: Stemma) -> list[str]:
    """Return each witness's characters as a string, with one symbol per variation unit."""
    symbols = np.array([*STATE_SYMBOLS, MISSING_SYMBOL])  # The state -1 selects the last symbol.
    return list(map("".join, symbols[np.minimum(stemma.characters, len(STATE_SYMBOLS))].tolist()))


def _format_phylip(stemma: Stemma) -> str:
    """Return the characters in relaxed PHYLIP, in which a name cannot contain whitespace."""
    if not stemma.variation_unit_count:
        raise MouvanceError("cannot write PHYLIP: the witnesses have no substantive variants")
    ids_by_name: dict[str, str] = {}
    for witness_id in stemma.witness_ids:
        name = re.sub(r"\s", "_", witness_id)
        if (other_id := ids_by_name.setdefault(name, witness_id)) != witness_id:
            raise MouvanceError(
                f"the witnesses {other_id!r} and {witness_id!r} would both be {name} in PHYLIP; "
                "rename one, or write NEXUS"
            )
        if name != witness_id:
            logger.warning(f"The witness {witness_id!r} is named {name} in PHYLIP")
    rows = map("{} {}\n".format, ids_by_name, _format_sequences(stemma), strict=True)
    return f"{len(ids_by_name)} {stemma.variation_unit_count}\n{''.join(rows)}"


def _format_nexus(stemma: Stemma) -> str:
    """Return the blocks TAXA, CHARACTERS (for IQ-TREE), DISTANCES (for SplitsTree) and TREES."""
    labels = list(map(quote_name, stemma.witness_ids))
    dimensions = f"DIMENSIONS NTAX={len(labels)};"
    blocks = {"TAXA": [dimensions, "TAXLABELS", *labels, ";"]}
    if stemma.variation_unit_count:
        symbols = STATE_SYMBOLS[: stemma.characters.max() + 1]
        blocks["CHARACTERS"] = [
            f"DIMENSIONS NCHAR={stemma.variation_unit_count};",
            f'FORMAT DATATYPE=STANDARD MISSING={MISSING_SYMBOL} SYMBOLS="{symbols}";',
            "MATRIX",
            *map("{} {}".format, labels, _format_sequences(stemma), strict=True),
            ";",
        ]
    distance_rows = (
        " ".join([label, *(f"{distance:.6f}" for distance in row)])
        for label, row in zip(labels, stemma.distances.tolist(), strict=True)
    )
    distance_format = "FORMAT TRIANGLE=BOTH DIAGONAL LABELS;"
    blocks["DISTANCES"] = [dimensions, distance_format, "MATRIX", *distance_rows, ";"]
    rooting = "[&R]" if stemma.tree.rooted else "[&U]"
    blocks["TREES"] = [f"TREE stemma = {rooting} {stemma.to_newick().rstrip()}"]
    return "#NEXUS\n[Generated by mouvance]\n" + "".join(
        "\n".join(["", f"BEGIN {name};", *lines, "END;", ""]) for name, lines in blocks.items()
    )
