"""Protects an index's source files, known only by name and checksum, from being overwritten."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..data.files import StrPath, is_standard_stream
from ..data.formats.table_reading import read_table
from ..data.overwriting.check import check_output_path
from ..data.overwriting.checksums import compute_checksum
from ..errors import MouvanceError
from .store import Index


def reject_source_as_output(
    index: Index, output: StrPath | None, header: Sequence[str] = ()
) -> None:
    """Raise `MouvanceError` if `output` is the index or one of its sources, even an edited one.

    A file that matches a source by name only may be replaced if it already has `header`, the
    header of the table to be written.
    """
    check_output_path(output, [index.path])
    output_path = Path(output or "")
    if is_standard_stream(output) or not output_path.is_file():
        return
    sources = index.fetch_rows("SELECT name, sha256 FROM sources")
    if compute_checksum(output_path) in {checksum for _, checksum in sources}:
        raise MouvanceError(
            f"{index.path.name} was built from {output}; refusing to overwrite it. "
            "Choose another output file."
        )
    has_source_name = output_path.resolve().name in {name for name, _ in sources}
    if has_source_name and not _has_header(output_path, header):
        raise MouvanceError(
            f"{index.path.name} was built from a file named {output_path.name}, and {output} may "
            "be an edited version of it; refusing to overwrite it. Choose another output file."
        )


def _has_header(path: Path, header: Sequence[str]) -> bool:
    if header:
        with suppress(MouvanceError):
            for _, first_row in read_table(path, header):
                return list(first_row) == list(header)
    return False
