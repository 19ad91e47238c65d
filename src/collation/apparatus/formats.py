"""Selection of a collation's output format, which can be validated before any work is done."""

from pathlib import Path

from ...data.files import StrPath
from ...data.tables import get_table_format
from ...errors import MouvanceError

FORMATS = ("words", "readings", "workbook", "tei", "latex", "collatex", "html")
# The formats that accept the options `base` and `spelling`.
APPARATUS_FORMATS = ("readings", "workbook", "tei", "latex", "html")

_FORMAT_BY_EXTENSION = {
    **dict.fromkeys(("", ".tsv", ".csv", ".txt", ".parquet"), "words"),
    ".xlsx": "workbook",
    ".xml": "tei",
    ".tei": "tei",
    ".tex": "latex",
    ".json": "collatex",
    ".html": "html",
    ".htm": "html",
}


def resolve_collation_format(path: StrPath | None, requested_format: str | None = None) -> str:
    """Return `requested_format` if it fits `path`, or by default the format of the extension."""
    extension = Path(path or "").suffix.lower()
    implied_format = _FORMAT_BY_EXTENSION.get(extension)
    output_format = requested_format or implied_format
    if output_format is None:
        extensions = ", ".join(filter(None, _FORMAT_BY_EXTENSION))
        raise MouvanceError(f"{path}: the extension must be one of {extensions}, got {extension}")
    if output_format not in FORMATS:
        raise MouvanceError(f"format must be one of {', '.join(FORMATS)}, got {output_format}")
    if output_format in ("words", "readings"):
        get_table_format(path)
    elif output_format == "workbook" and implied_format != "workbook":
        raise MouvanceError(
            f"the format workbook needs an .xlsx output file, got {path or 'standard output'}"
        )
    elif extension not in ("", ".txt") and implied_format not in (None, output_format):
        raise MouvanceError(
            f"{path}: the extension {extension} does not match the format {output_format}"
        )
    return output_format
