"""Reading the witnesses to align. A file is one witness, even if it has several poems or cantos."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from unicodedata import normalize

from ..errors import MouvanceError
from .corpus import Inputs, get_input_paths, read_poems
from .documents import MANUSCRIPT_FIELD, Line, Poem
from .files import StrPath, is_standard_stream, shorten_paths
from .formats.detection import Format, detect_format
from .notices import log_notices, suppress_notices


def read_witnesses(
    inputs: Inputs,
    encoding: str = "utf-8",
    poem_ids: Sequence[str] = (),
    *,
    split_hands: bool = False,
) -> list[Poem]:
    """Read the witnesses of a text, for alignment or collation.

    Each file is one witness, and so is each poem in a directory. If the only input is a TEI file
    with a critical apparatus, a CollateX JSON file or a table, each witness in it is returned.

    Args:
        inputs: Paths of files and directories, or in-memory data as for `read_poems`.
        encoding: The encoding of text files that have no byte-order mark.
        poem_ids: If not empty, only the poems with these ids are returned, in this order.
        split_hands: Whether a TEI transcription `A` with corrected words becomes the witnesses
            `A*`, before correction, and `Ac`. Otherwise it is one witness, as corrected.

    Returns:
        One poem per witness. Witnesses from files that would have the same id are identified by
        their paths instead.

    Raises:
        MouvanceError: If an input cannot be read or has no text, if standard input is given more
            than once, or if no poem has one of `poem_ids`.

    Example:
        >>> [witness.id for witness in read_witnesses({"A": "the grey heron", "B": "the heron"})]
        ['A', 'B']
    """
    inputs = list(inputs) if isinstance(inputs, Iterator) else inputs
    paths = get_input_paths(inputs)
    if sum(map(is_standard_stream, paths)) > 1:
        raise MouvanceError("standard input (-) can supply only one of the witnesses")
    if not paths:
        poems = read_poems(inputs, allow_prose=True)
        return _disambiguate_ids(_select_poems(poems, poem_ids, paths)) if poem_ids else poems
    witnesses = (
        _read_apparatus_witnesses(paths[0], encoding, split_hands) if len(paths) == 1 else []
    )
    if not witnesses:
        with suppress_notices():
            witnesses = _disambiguate_ids(_read_file_witnesses(paths, encoding, poem_ids))
        if split_hands:
            witnesses = list(_split_hands(witnesses, encoding, poem_ids))
    if poem_ids:
        witnesses = _select_poems(witnesses, poem_ids, paths)
    log_notices(witnesses)
    return _disambiguate_ids(witnesses)


def read_witness(path: StrPath, encoding: str = "utf-8") -> Poem:
    """Read a file as one witness. If it has several poems, each label is `poem_id:line`."""
    return _concatenate_poems(read_poems(path, encoding, allow_prose=True), Path(path))


def to_witnesses(inputs: Inputs, *, split_hands: bool = False) -> list[Poem]:
    """Return `inputs` as a list if they are poems, and otherwise read them as witnesses."""
    inputs = list(inputs) if isinstance(inputs, Iterator | tuple) else inputs
    if isinstance(inputs, list) and all(isinstance(entry, Poem) for entry in inputs):
        return list(inputs)
    return read_witnesses(inputs, split_hands=split_hands)


def to_witness(witness: Poem | StrPath | Iterable[str], default_id: str) -> Poem:
    """Convert a poem, a path or lines of text to a witness. Lines get the id `default_id`."""
    if isinstance(witness, str | PathLike):
        return read_witness(witness)
    if isinstance(witness, Poem):
        return witness
    return read_poems({default_id: witness}, allow_prose=True)[0]


def _read_file_witnesses(paths: list[Path], encoding: str, poem_ids: Sequence[str]) -> list[Poem]:
    """Return every poem if `poem_ids` will select among them, and otherwise one poem per file."""
    if poem_ids:
        return read_poems(paths, encoding, allow_prose=True)
    witnesses = []
    for path in paths:
        poems = read_poems(path, encoding, allow_prose=True)
        is_collection = path.is_dir() or (len(paths) == 1 and not _is_xml_file(path, encoding))
        if is_collection or (len(poems) > 1 and _is_collatex_tei(path, encoding)):
            witnesses += poems
        else:
            witnesses.append(_concatenate_poems(poems, path))
    return witnesses


def _is_xml_file(path: Path, encoding: str) -> bool:
    return path.is_file() and detect_format(path, encoding) is Format.XML


def _is_collatex_tei(path: Path, encoding: str) -> bool:
    from .formats.tei.texts import is_collatex_output
    from .formats.xml import parse_xml

    return _is_xml_file(path, encoding) and is_collatex_output(parse_xml(path))


def _read_apparatus_witnesses(path: Path, encoding: str, split_hands: bool) -> list[Poem]:
    """Return the witnesses that a TEI file's apparatus cites, or [] for any other input."""
    if not _is_xml_file(path, encoding):
        return []
    from .formats.tei.documents import read_tei_witnesses
    from .formats.xml import parse_xml

    return read_tei_witnesses(parse_xml(path), path, split_hands)


def _split_hands(poems: list[Poem], encoding: str, poem_ids: Sequence[str]) -> Iterator[Poem]:
    """Yield `poems`, with each corrected TEI transcription replaced by its states."""
    poem_counts = Counter(poem.source for poem in poems)
    for poem in poems:
        is_requested = not poem_ids or any(poem_id.startswith(poem.id) for poem_id in poem_ids)
        path = Path(poem.source)
        if is_requested and poem_counts[poem.source] == 1 and _is_xml_file(path, encoding):
            from .formats.tei.documents import split_tei_witness
            from .formats.xml import parse_xml

            yield from split_tei_witness(poem, parse_xml(path))
        else:
            yield poem


def _select_poems(poems: list[Poem], poem_ids: Sequence[str], paths: list[Path]) -> list[Poem]:
    """Return the poems with `poem_ids`. The id of a manuscript selects each of its states."""
    poems_by_id = defaultdict(list)
    for poem in poems:
        poems_by_id[poem.metadata.get(MANUSCRIPT_FIELD)].append(poem)
    poems_by_id |= {poem.id: [poem] for poem in poems}
    requested_ids = [normalize("NFC", poem_id) for poem_id in poem_ids]
    for poem_id in requested_ids:
        if poem_id not in poems_by_id:
            raise MouvanceError(f"{', '.join(map(str, paths))}: no poem has the id {poem_id}")
    return [poem for poem_id in requested_ids for poem in poems_by_id[poem_id]]


def _concatenate_poems(poems: list[Poem], path: Path) -> Poem:
    if len(poems) == 1:
        return poems[0]
    lines: list[Line] = []
    for poem in poems:
        # Labels that only some lines have, as in SKVR, would be confused with positions.
        is_labelled = all(line.label for line in poem.reading_lines)
        for line in poem.lines:
            label = f"{poem.id}:{line.citation if is_labelled else line.pos}"
            lines.append(line._replace(pos=len(lines) + 1, label=label))
    notices = tuple(dict.fromkeys(notice for poem in poems for notice in poem.notices))
    return Poem(normalize("NFC", path.stem), lines, str(path), notices=notices)


def _disambiguate_ids(witnesses: list[Poem]) -> list[Poem]:
    """Replace duplicate ids with source paths, such as old/text.txt and new/text.txt.

    A path that is itself repeated gets the suffix " (2)", " (3)" and so on.
    """
    id_counts = Counter(witness.id for witness in witnesses)
    occurrence_counts: Counter[str] = Counter()
    renamed_witnesses = []
    short_paths = shorten_paths(witness.source for witness in witnesses)
    for witness, short_path in zip(witnesses, short_paths, strict=True):
        new_id = witness.id if id_counts[witness.id] == 1 else short_path
        occurrence_counts[new_id] += 1
        if occurrence_counts[new_id] > 1:
            new_id = f"{new_id} ({occurrence_counts[new_id]})"
        renamed_witnesses.append(replace(witness, id=new_id))
    return renamed_witnesses
