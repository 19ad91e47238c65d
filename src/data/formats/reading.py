"""Reading the poems of one file with the reader for its format."""

import json
from pathlib import Path
from unicodedata import normalize

from ...errors import MouvanceError
from ..cleaning import replace_no_break_spaces
from ..documents import Line, Poem
from ..files import read_lines
from .collatex import parse_collatex_witnesses
from .detection import Format, detect_format
from .token_lines import build_poem, read_conllu_blocks, read_vrt_blocks
from .verse_tables import parse_records, read_json_lines, read_verse_table


class NoPoemsError(MouvanceError):
    """The file is XML or JSON of an unsupported schema. In a directory, such a file is skipped."""


def read_poem_file(path: Path, encoding: str) -> list[Poem]:
    match detect_format(path, encoding):
        case Format.XML:
            return _read_xml(path)
        case Format.TABLE:
            return read_verse_table(path, encoding)
        case Format.JSON:
            return _read_json(path, encoding)
        case Format.JSON_LINES:
            return read_json_lines(path, encoding)
        case Format.CONLLU:
            return [build_poem(read_conllu_blocks(path, encoding), path)]
        case Format.VRT:
            return [build_poem(read_vrt_blocks(path, encoding), path)]
        case Format.DOCX:
            from .docx import read_docx

            return [read_docx(path)]
        case Format.PAGES:
            from .pages.files import read_page_document

            return [read_page_document(path)]
        case Format.TEXT:
            return [_read_plain_text(path, encoding)]


def _read_plain_text(path: Path, encoding: str) -> Poem:
    texts = map(str.strip, map(replace_no_break_spaces, read_lines(path, encoding)))
    lines = [Line(pos, text) for pos, text in enumerate(texts, 1) if text]
    return Poem(normalize("NFC", path.stem), lines, str(path))


def _read_xml(path: Path) -> list[Poem]:
    from .skvr import is_skvr, read_skvr_poems
    from .xml import parse_xml

    root = parse_xml(path)
    if is_skvr(root):
        return read_skvr_poems(root, str(path))
    from .tei.documents import is_tei, read_tei_poems

    if not is_tei(root):
        raise NoPoemsError(f"{path} is XML, but neither SKVR XML, TEI, ALTO nor PAGE")
    return read_tei_poems(root, path)


def _read_json(path: Path, encoding: str) -> list[Poem]:
    try:
        content = json.loads("\n".join(read_lines(path, encoding)))
    except (ValueError, RecursionError) as error:
        if "Extra data" in str(error):  # passim uses the extension .json for JSON Lines.
            return read_json_lines(path, encoding)
        raise MouvanceError(f"{path} cannot be read as JSON: {error}") from error
    records = content if isinstance(content, list) else [content]
    first_record = records[0] if records and isinstance(records[0], dict) else {}
    is_alignment_output = "table" in first_record or "alignments" in first_record
    if "witnesses" in first_record and not is_alignment_output:
        return parse_collatex_witnesses(first_record["witnesses"], str(path))
    if "text" not in first_record:
        raise NoPoemsError(
            f"{path} is JSON, but neither CollateX input nor records with a text field"
        )
    return parse_records(enumerate(records, 1), str(path))
