"""Reading and annotating CoNLL-U and VRT, the formats with one token per line.

A file is split into blocks that preserve every line, so that it can be written back unchanged
except for the added annotations.
"""

import html
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

from ...errors import MouvanceError
from ..documents import LEMMA as LEMMA_MARK
from ..documents import Line, Mark, Poem
from ..files import read_lines
from ..multiword_tokens import split_value
from ..sentences import LEMMA, MSD, NO_FEATURES, NORM, POS
from . import conllu

UNIVERSAL_POS_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)

EMPTY_VALUES = ("", "_", "|")  # "|" is an empty set of values in VRT.

# The indices of CoNLL-U's columns.
_FORM_COLUMN = 1
_LEMMA_COLUMN = 2
_UPOS_COLUMN = 3
_XPOS_COLUMN = 4
_FEATS_COLUMN = 5
_MISC_COLUMN = 9
_CONLLU_FEATURES = re.compile(r"[^=|\s]+=[^=|\s]+(?:\|[^=|\s]+=[^=|\s]+)*")
_NORM_ITEM = re.compile(r"(?:^|\|)Norm=([^|]+)")
_CONLLU_ID_RANGE = re.compile(r"(\d+)-(\d+)")
_CONLLU_ID = re.compile(r"\d+([-.]\d+)?")

# The groups are the prefix, the column names and the end of the comment.
_VRT_COLUMN_COMMENT = re.compile(r"(#vrt positional-attributes:)(.*?)(\s*-->|$)")
_VRT_BLOCK_END_TAGS = ("</sentence", "</s>", "</line", "</l>", "</paragraph", "</p>", "</text")


@dataclass
class TokenBlock:
    """The lines of one sentence, including its comments, tags and blank lines."""

    first_line_number: int
    rows: list[list[str]] = field(default_factory=list)  # The cells of every line.
    # The indices of the rows that are words.
    word_row_indices: list[int] = field(default_factory=list)
    forms: list[str] = field(default_factory=list)  # The form of each word.
    columns: list[str] = field(default_factory=list)  # The column names that a VRT file declares.
    is_conllu: bool = False

    def get_text(self) -> str:
        """Return the value of the `# text` comment, or else the forms joined by spaces."""
        comments = (row[0].partition("=") for row in self.rows if row[0].startswith("# text"))
        text = next((value for key, _, value in comments if key.strip() == "# text"), "")
        return normalize("NFC", text.strip() or " ".join(self.forms))

    def get_annotations(self, row_index: int) -> dict[str, str]:
        """Return the values that the word in row `row_index` already has, by layer."""
        cells = self.rows[row_index]
        if self.is_conllu:
            upos, xpos = cells[_UPOS_COLUMN], cells[_XPOS_COLUMN]
            pos = xpos if upos in EMPTY_VALUES else upos
            values = {LEMMA: cells[_LEMMA_COLUMN], POS: pos, MSD: cells[_FEATS_COLUMN]}
            if norm_match := _NORM_ITEM.search(cells[_MISC_COLUMN]):
                values[NORM] = norm_match[1]
        else:
            values = {
                name: html.unescape(cell).strip("| ")
                for name, cell in zip(self.columns, cells, strict=False)
                if name in conllu.LAYERS
            }
        return {layer: value for layer, value in values.items() if value not in EMPTY_VALUES}


def read_conllu_blocks(path: Path, encoding: str) -> Iterator[TokenBlock]:
    """Yield the blocks of a CoNLL-U file. Multiword tokens and empty nodes are not words."""
    block = TokenBlock(1, is_conllu=True)
    for line_number, line in enumerate(read_lines(path, encoding, to_nfc=False), 1):
        cells = line.split("\t")
        block.rows.append(cells)
        if not line.strip():
            yield block
            block = TokenBlock(line_number + 1, is_conllu=True)
        elif not line.startswith("#"):
            if len(cells) < conllu.COLUMN_COUNT or not _CONLLU_ID.fullmatch(cells[0]):
                raise MouvanceError(
                    f"{path}, line {line_number}: expected a CoNLL-U word line with "
                    f"{conllu.COLUMN_COUNT} tab-separated columns, starting with its ID"
                )
            if cells[0].isdecimal():
                block.word_row_indices.append(len(block.rows) - 1)
                block.forms.append(cells[_FORM_COLUMN])
    yield block


def has_range_rows(path: Path, encoding: str) -> bool:
    """Return whether a CoNLL-U file has a multiword token, which shows that its rows are words."""
    return any(map(_CONLLU_ID_RANGE.match, read_lines(path, encoding, to_nfc=False)))


def read_vrt_blocks(path: Path, encoding: str) -> Iterator[TokenBlock]:
    """Yield the blocks of a VRT file. A block ends at a blank line or a structural end tag."""
    block = TokenBlock(1)
    for line_number, line in enumerate(read_lines(path, encoding, to_nfc=False), 1):
        is_word = line.strip() and not line.lstrip().startswith("<")
        cells = line.split("\t") if is_word else [line]
        block.rows.append(cells)
        if is_word:
            form_index = block.columns.index("word") if "word" in block.columns else 0
            form = cells[form_index] if form_index < len(cells) else ""
            block.word_row_indices.append(len(block.rows) - 1)
            block.forms.append(html.unescape(form).strip() or "_")
        elif comment_match := _VRT_COLUMN_COMMENT.search(line):
            block.columns = [name.rstrip("/") for name in comment_match[2].split()]
        elif not line.strip() or line.lstrip().startswith(_VRT_BLOCK_END_TAGS):
            yield block
            block = TokenBlock(line_number + 1, columns=block.columns)
    yield block


def build_poem(blocks: Iterator[TokenBlock], path: Path) -> Poem:
    """Return a poem, named after `path`, with one line per sentence and its lemmas as marks."""
    sentences = (block for block in blocks if block.word_row_indices)
    lines = [_build_line(pos, block) for pos, block in enumerate(sentences, 1)]
    return Poem(normalize("NFC", path.stem), lines, str(path))


def _build_line(pos: int, block: TokenBlock) -> Line:
    text = block.get_text()
    marks: list[Mark] = []
    end = 0
    for form, lemmas in _iterate_surface_tokens(block):
        start = text.find(form := normalize("NFC", form), end)
        if start >= 0:  # The `# text` comment may have been edited apart from the words.
            end = start + len(form)
            if lemmas and all(lemmas):
                marks += (Mark(start, end, LEMMA_MARK, normalize("NFC", lemma)) for lemma in lemmas)
    return Line(pos, text, marks=tuple(marks))


def _iterate_surface_tokens(block: TokenBlock) -> Iterator[tuple[str, list[str]]]:
    """Yield each token's form and the lemmas of its words. A multiword token has several words."""
    lemmas = [block.get_annotations(index).get(LEMMA, "") for index in block.word_row_indices]
    word_index = 0
    while word_index < len(lemmas):
        form, word_count = block.forms[word_index], 1
        previous_row = block.rows[block.word_row_indices[word_index] - 1]
        if block.is_conllu and (id_range := _CONLLU_ID_RANGE.fullmatch(previous_row[0])):
            form = previous_row[_FORM_COLUMN]
            word_count = max(int(id_range[2]) - int(id_range[1]) + 1, 1)
        yield form, lemmas[word_index : word_index + word_count]
        word_index += word_count


def annotate_conllu(
    cells: list[str], values: Mapping[str, str], overwritten_layers: Container[str]
) -> None:
    """Write `values`, keyed by layer, into the `cells` of a CoNLL-U word.

    A value with no column of its own goes into MISC. An existing value is replaced only if its
    layer is in `overwritten_layers`.
    """
    misc_items = [] if cells[_MISC_COLUMN] == "_" else cells[_MISC_COLUMN].split("|")
    for layer, value in values.items():
        column_index = _get_conllu_column(layer, value)
        if column_index is not None:
            if layer in overwritten_layers or cells[column_index] in ("_", ""):
                cells[column_index] = value
        elif layer != NORM or value.lower() != cells[_FORM_COLUMN].lower():
            prefix = f"{layer.capitalize()}="
            other_items = [item for item in misc_items if not item.startswith(prefix)]
            if layer in overwritten_layers or len(other_items) == len(misc_items):
                misc_items = [*other_items, prefix + value.replace("|", "¦")]
    cells[_MISC_COLUMN] = "|".join(misc_items) or "_"


def _get_conllu_column(layer: str, value: str) -> int | None:
    """Return the index of the column in which `value` is valid, or None if it belongs in MISC."""
    if layer == POS:
        return _UPOS_COLUMN if value in UNIVERSAL_POS_TAGS else _XPOS_COLUMN
    if layer == MSD:
        is_valid = _CONLLU_FEATURES.fullmatch(value) and NO_FEATURES not in split_value(value)
        return _FEATS_COLUMN if is_valid else None
    return _LEMMA_COLUMN if layer == LEMMA else None


def annotate_vrt(
    block: TokenBlock,
    layers: Sequence[str],
    word_annotations: Sequence[tuple[Mapping[str, str], Container[str]]],
) -> None:
    """Write `layers` into the columns of `block` with those names, appending any that are missing.

    `word_annotations` has, for each word, its values by layer and the layers whose existing values
    are to be replaced.
    """
    new_columns = [layer for layer in layers if layer not in block.columns]
    for row in block.rows:
        if row[0].lstrip().startswith("<"):
            row[0] = _VRT_COLUMN_COMMENT.sub(
                lambda match: " ".join([match[1] + match[2], *new_columns]) + match[3], row[0]
            )
    for row_index, (values, overwritten_layers) in zip(
        block.word_row_indices, word_annotations, strict=True
    ):
        cells = block.rows[row_index]
        cells += ["_"] * (len(block.columns) - len(cells))
        for layer in layers:
            value = html.escape(values.get(layer) or "_", quote=False)
            if layer in new_columns:
                cells.append(value)
                continue
            column_index = block.columns.index(layer)
            if layer in overwritten_layers or cells[column_index] in EMPTY_VALUES:
                cells[column_index] = value
