"""The `write_collation` function, which dispatches to the writer of each export format."""

from collections.abc import Iterator
from typing import Any

from ...data.files import StrPath
from ...data.formats.collatex import write_collatex_table
from ...data.tables import write_tables
from ...errors import MouvanceError
from ...kernels.numerals import clean_verses_with_numbers
from ..model import Collation
from ..words import build_cell_texts
from .formats import APPARATUS_FORMATS, resolve_collation_format
from .latex import write_latex
from .tables import reading_table, word_table
from .tei import write_tei_apparatus


def write_collation(
    path: StrPath | None,
    collation: Collation,
    format: str | None = None,
    *,
    base: str | None = None,
    spelling: bool = True,
) -> None:
    """Write a collation as a table, a workbook or an apparatus.

    Args:
        path: The output file. None or `-` is standard output.
        collation: The collation to write.
        format: `words`, `readings`, `workbook`, `tei`, `latex` or `collatex`. By default, the
            extension of `path` selects the format.
        base: The id of the witness with which the readings are compared.
        spelling: Whether to list differences of spelling as well as substantive variants.

    Raises:
        MouvanceError: If the format is unknown or does not match the extension, if `base` is not a
            witness, if `base` or `spelling=False` is passed for `words` or `collatex`, or if the
            file cannot be written.

    Example:
        >>> write_collation("apparatus.xml", collate(["A.txt", "B.txt"]), base="A")
    """
    output_format = resolve_collation_format(path, format)
    if output_format not in APPARATUS_FORMATS and (base is not None or not spelling):
        argument = "spelling=False" if base is None else f"base={base!r}"
        raise MouvanceError(
            f"{argument} does not apply to the format {output_format}, which contains every word"
        )
    match output_format:
        case "words":
            write_tables([path], word_table(collation))
        case "readings":
            write_tables([path], reading_table(collation, base, spelling))
        case "collatex":
            write_collatex_table(path, collation.witness_ids, _build_collatex_columns(collation))
        case "workbook" if path is not None:
            from .workbook import write_workbook

            write_workbook(path, collation, base, spelling)
        case "tei":
            write_tei_apparatus(path, collation, base, spelling)
        case "latex":
            write_latex(path, collation, base, spelling)
        case "html":
            raise MouvanceError(f"{path}: use write_collation_page to write the format html")


def _build_collatex_columns(collation: Collation) -> Iterator[list[list[dict[str, Any]] | None]]:
    """Yield each witness's cells, with its words in their original order."""
    columns = collation.restore_witness_order().table.T
    regularized_forms = collation.regularized_forms
    for witness, texts in enumerate(build_cell_texts(collation.words)):
        words = zip(collation.words[witness], texts, clean_verses_with_numbers(texts), strict=False)
        tokens = [
            [
                {
                    "t": text + word.trailing_space,
                    "n": regularized_forms.get((witness, index)) or word.normalized or form or text,
                }
            ]
            for index, (word, text, form) in enumerate(words)
        ]
        yield [tokens[index] if index >= 0 else None for index in columns[witness].tolist()]
