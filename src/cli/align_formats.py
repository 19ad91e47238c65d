"""The output formats of `mouvance align`, and their writers."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path

from ..errors import MouvanceError


class Format(StrEnum):
    links = "links"
    table = "table"
    json = "json"
    collatex = "collatex"
    tei = "tei"
    html = "html"


_FORMAT_BY_EXTENSION = {
    ".json": Format.json,
    ".xml": Format.tei,
    ".tei": Format.tei,
    ".html": Format.html,
    ".htm": Format.html,
    ".xlsx": Format.table,
}
# With these extensions, the default format depends on the number of witnesses.
_TABLE_EXTENSIONS = (".tsv", ".csv", ".parquet")
_TEXT_EXTENSIONS = ("", ".txt")


def infer_format(output: Path | None, witness_count: int) -> Format:
    extension = output.suffix.lower() if output else ""
    if extension in (*_TEXT_EXTENSIONS, *_TABLE_EXTENSIONS):
        return Format.table if witness_count > 2 else Format.links
    if extension not in _FORMAT_BY_EXTENSION:
        supported_extensions = ", ".join([*_TABLE_EXTENSIONS, *_FORMAT_BY_EXTENSION])
        raise MouvanceError(
            f"{output}: the extension must be one of {supported_extensions}, got {extension}"
        )
    return _FORMAT_BY_EXTENSION[extension]


def validate_format(output_format: Format, output: Path | None, include_echoes: bool) -> None:
    if output_format in (Format.links, Format.table):
        from ..data.tables import get_table_format

        get_table_format(output)  # Raises an error before the alignment if it cannot be written.
    elif output and output.suffix.lower() in (*_TABLE_EXTENSIONS, ".xlsx"):
        raise MouvanceError(
            f"--format {output_format} is not a table, but the extension of {output} implies one"
        )
    if include_echoes and output_format in (Format.table, Format.collatex):
        raise MouvanceError(
            f"--echoes cannot be written in the format {output_format}, which is a synoptic "
            "table; use --format links"
        )


def import_writer(output_format: Format) -> Callable[..., None]:
    """Import only the writer for `output_format`, to keep the start-up time short."""
    if output_format is Format.json:
        from ..collation.alignment_json import write_json

        return write_json
    if output_format is Format.tei:
        from ..align.tables.tei import write_tei

        return write_tei
    from ..align.tables.writers import write_collatex, write_links, write_synopsis

    writers = {
        Format.links: write_links,
        Format.table: write_synopsis,
        Format.collatex: write_collatex,
    }
    return writers[output_format]
