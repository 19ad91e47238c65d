"""Read corrections files: the rows of any such file, and the links to force and to forbid."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from ..data.documents import Poem
from ..data.files import StrPath
from ..data.formats.table_reading import read_table
from ..errors import MouvanceError
from .correction_anchors import AnchorIndex
from .link import Corrections

logger = logging.getLogger(__name__)

REQUIRED_COLUMNS = ("line_a", "line_b", "decision")
CONTEXT_LINE_COUNT = 1  # How many lines a correction quotes before and after its own line.
_IS_FORCED_BY_DECISION = {"force": True, "accept": True, "forbid": False, "reject": False}

type Paths = StrPath | Sequence[StrPath]
type _Endpoint = tuple[str, int]  # A witness id and a line's `pos`.


def read_corrections(
    paths: Paths, poems: Sequence[Poem], encoding: str = "utf-8"
) -> dict[tuple[str, str], Corrections]:
    """Read the links to force and to forbid from one or more corrections files.

    A row that quotes its lines still applies after edits of the witnesses have changed the line
    numbers. Rows about other witnesses are skipped, with a warning that counts them.

    Args:
        paths: A TSV, CSV or Excel file, or a sequence of such files.
        poems: The witnesses that the corrections refer to.
        encoding: The encoding of text files.

    Returns:
        The corrections for each pair of witness ids. The two ids are in the order of `poems`.

    Raises:
        MouvanceError: If a file cannot be read, a row is invalid or contradicts another row, or
            a line cannot be located unambiguously.

    Example:
        >>> poems = read_witnesses(["A.txt", "H.txt"])
        >>> corrections = read_corrections("corrections-A-H.tsv", poems)
        >>> alignments = align_witnesses(poems, corrections=corrections)
    """
    witness_ids = [poem.id for poem in poems]
    anchor_indexes = {
        poem.id: AnchorIndex(
            poem.id,
            "line",
            {line.pos: line.text for line in poem.reading_lines},
            CONTEXT_LINE_COUNT,
        )
        for poem in poems
    }
    corrections_by_pair: dict[tuple[str, str], Corrections] = defaultdict(Corrections)
    first_decisions: dict[tuple[_Endpoint, ...], tuple[bool, str]] = {}
    for location, row in read_correction_rows(paths, REQUIRED_COLUMNS, witness_ids, encoding):
        endpoints = []
        for side, default_id in zip("ab", witness_ids, strict=False):
            if not row.get(f"witness_{side}") and len(witness_ids) > 2:
                raise MouvanceError(
                    f"{location}: witness_{side} is required when there are three or more witnesses"
                )
            witness_id = row.get(f"witness_{side}") or default_id
            endpoints.append((witness_id, anchor_indexes[witness_id].locate(row, side, location)))
        endpoints.sort(key=lambda endpoint: witness_ids.index(endpoint[0]))
        (id_a, pos_a), (id_b, pos_b) = endpoints
        if id_a == id_b:
            raise MouvanceError(
                f"{location}: witness_a and witness_b must differ, but both lines are in {id_a}"
            )
        is_forced = _IS_FORCED_BY_DECISION.get(row["decision"].strip().lower())
        if is_forced is None:
            raise MouvanceError(
                f"{location}: decision must be force or forbid, got {row['decision']!r}"
            )
        was_forced, first_location = first_decisions.setdefault(
            tuple(endpoints), (is_forced, location)
        )
        if was_forced != is_forced:
            raise MouvanceError(
                f"{location}: this link is both forced and forbidden; see {first_location}"
            )
        corrections = corrections_by_pair[id_a, id_b]
        (corrections.forced if is_forced else corrections.forbidden).add((pos_a, pos_b))
    return dict(corrections_by_pair)


def read_correction_rows(
    paths: Paths, required_columns: Sequence[str], witness_ids: Collection[str], encoding: str
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield `("FILE, line N", row)` for each row that refers only to `witness_ids`.

    Log a warning with the number of other rows in each file.
    """
    referenced_ids: set[str] = set()
    unused_files = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        skipped_counts: Counter[str] = Counter()
        used_count = 0
        for line_number, row in read_table(path, required_columns, encoding):
            for column in row.keys() & {"witness_a", "witness_b"}:
                if row[column] not in witness_ids:
                    row[column] = row[column].strip()
            row_ids = [row_id for side in "ab" if (row_id := row.get(f"witness_{side}"))]
            referenced_ids.update(row_ids)
            if unknown_ids := [row_id for row_id in row_ids if row_id not in witness_ids]:
                skipped_counts[unknown_ids[0]] += 1
            else:
                used_count += 1
                yield f"{path}, line {line_number}", row
        if skipped_count := skipped_counts.total():
            logger.warning(
                f"{path}: skipped {skipped_count:,} of {used_count + skipped_count:,} rows, "
                f"which refer to other witnesses ({', '.join(skipped_counts)})"
            )
            if not used_count:
                unused_files.append((path, next(iter(skipped_counts))))
    # A file with no usable row, together with a witness that no file refers to, suggests that the
    # witness has been renamed.
    if unused_files and not referenced_ids.issuperset(witness_ids):
        path, unknown_id = unused_files[0]
        raise MouvanceError(
            f"{path}: the witness {unknown_id} is not among {', '.join(witness_ids)}; "
            "if its file was renamed, update the columns witness_a and witness_b"
        )
