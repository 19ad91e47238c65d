"""Reading annotated sentences from CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path

from ...errors import MouvanceError
from ..files import StrPath, read_lines
from ..multiword_tokens import attach_words, join_multiword_tokens
from ..sentences import LEMMA, MSD, NORM, POS, MultiwordToken, Sentence, drop_empty_layers
from ..tokens import has_letter, tokenize

COLUMN_COUNT = 10
LAYERS = (LEMMA, POS, MSD, NORM)
NO_SPACE_AFTER = "SpaceAfter=No"
# The ID of a word (1), a multiword token (1-2) or an empty node (1.1).
WORD_ID = re.compile(r"[0-9]{1,6}([-.][0-9]{1,6})?")

# In Finnish treebanks, # marks a compound boundary. In PROIEL's, #2 distinguishes homonyms.
_COMPOUND_BOUNDARY = re.compile(r"(?<=.)#(?=\D)")
_NORM_ATTRIBUTE = re.compile(r"(?:^|\|)(?:Norm|NormalizedForm|ModernForm)=([^|]+)", re.IGNORECASE)


def read_conllu(path: StrPath, encoding: str = "utf-8") -> list[Sentence]:
    """Read the surface tokens, joining the values of a multiword token's words with "+"."""
    return list(map(join_multiword_tokens, read_conllu_words(path, encoding)))


def read_conllu_words(
    path: StrPath, encoding: str = "utf-8", keep_compound_boundaries: bool = False
) -> list[Sentence]:
    """Read the syntactic words, which UD's scorer counts, with their multiword tokens.

    Words that `SpaceAfter=No` joins, such as a host and its enclitic, also form a multiword token.
    """
    sentences = []
    document = Path(path).stem
    has_newdoc = False
    numbered_lines = enumerate(read_lines(path, encoding), 1)
    for _, block in groupby(numbered_lines, key=lambda item: bool(item[1].strip())):
        rows = []
        for line_number, line in block:
            key, _, value = line.partition("=")
            if key.strip() == "# newdoc id":
                document, has_newdoc = value.strip(), True
            elif line.strip() == "# newdoc":
                document, has_newdoc = f"{Path(path).stem}:{line_number}", True
            elif key.strip() == "# sent_id" and "." in value and not has_newdoc:
                document = value.strip().rpartition(".")[0]  # Many treebanks use DOCUMENT.NUMBER.
            elif line.strip() and not line.startswith("#"):
                rows.append(_parse_row(path, line_number, line))
        if any(cells[0].isdigit() for cells in rows):
            sentences.append(_build_sentence(rows, document, keep_compound_boundaries))
    return drop_empty_layers(sentences)


def _parse_row(path: StrPath, line_number: int, line: str) -> list[str]:
    cells = [cell.strip() for cell in line.split("\t")]
    if len(cells) < 3 or not WORD_ID.fullmatch(cells[0]) or not cells[1]:
        raise MouvanceError(
            f"{path}, line {line_number}: expected a CoNLL-U word line with a tab-separated ID, "
            "form and lemma"
        )
    return cells


def _parse_word(cells: Sequence[str], keep_compound_boundaries: bool) -> tuple[str, ...]:
    """Return a word's form and its value in each of `LAYERS`.

    "_" means "not annotated" and gives "", except as the lemma of the form "_" and as the features
    of a word that has a part of speech.
    """
    padding = ["_"] * (COLUMN_COUNT - len(cells))
    _, form, lemma, upos, xpos, features, *_, misc = [*cells, *padding]
    if lemma == "_" and form != "_":
        lemma = ""
    elif not keep_compound_boundaries and "#" not in form:
        lemma = _COMPOUND_BOUNDARY.sub("", lemma)
    pos = next((tag for tag in (upos, xpos) if tag != "_"), "")
    if not pos and features == "_":
        features = ""
    norm_match = _NORM_ATTRIBUTE.search(misc)
    return form, lemma, pos, features, norm_match[1] if norm_match else ""


def _build_sentence(
    rows: Sequence[list[str]], document: str, keep_compound_boundaries: bool
) -> Sentence:
    """Build a sentence of the words in `rows`. An empty node does not occur in the text."""
    word_rows: list[list[str]] = []
    tokens: list[MultiwordToken] = []
    for cells in rows:
        first_id, _, last_id = cells[0].partition("-")
        if cells[0].isdigit():
            word_rows.append(cells)
        elif last_id and int(first_id) < int(last_id):
            start = len(word_rows)
            if not tokens or tokens[-1].end <= start:
                end = start + int(last_id) - int(first_id) + 1
                tokens.append(MultiwordToken(start, end, cells[1]))
    words = [_parse_word(cells, keep_compound_boundaries) for cells in word_rows]
    sentence = replace(
        Sentence.from_rows(words, LAYERS, document),
        multiword_tokens=tuple(token for token in tokens if token.end <= len(words)),
    )
    attached_indices = {
        index
        for index, (previous_cells, cells) in enumerate(pairwise(word_rows), 1)
        if NO_SPACE_AFTER in previous_cells[-1] and _is_one_token(previous_cells[1], cells[1])
    }
    return attach_words(sentence, attached_indices)


def _is_one_token(form: str, next_form: str) -> bool:
    """Return whether the tokenizer cannot separate two words that have no space between them."""
    return (
        has_letter(form)
        and has_letter(next_form)
        and not next_form.istitle()  # A missing space is more likely than a capitalised enclitic.
        and len(tokenize(form + next_form, [form.lower().replace("’", "'")])) == 1
    )
