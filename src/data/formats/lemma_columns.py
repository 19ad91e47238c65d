"""Identifying the columns of a token table from its header or, without one, from their content."""

import logging
import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from rapidfuzz.distance import Indel

from ...errors import MouvanceError
from ..files import StrPath
from ..sentences import LEMMA, MSD, NORM, POS
from ..tokens import has_letter
from .table_reading import MAX_HEADER_LINE_NUMBER

logger = logging.getLogger(__name__)

type Rows = Sequence[Sequence[str]]
type Columns = Sequence[Sequence[str]]
type ColumnIndices = dict[str, int]  # Keyed by role.

# A column's role is FORM, an annotation layer, or one of BOUNDARY_ROLES.
FORM = "form"
SENTENCE = "sentence"
DOCUMENT = "document"
BOUNDARY_ROLES = (SENTENCE, DOCUMENT)  # A sentence ends where the value in such a column changes.
HEADER_NAMES_BY_ROLE = {
    FORM: ("form", "token", "word", "wordform", "source", "src", "original", "orig"),
    LEMMA: ("lemma", "lemmas", "headword", "target", "tgt"),
    POS: ("pos", "upos", "postag", "partofspeech", "tag", "xpos"),
    MSD: ("msd", "morph", "morphology", "feats", "features"),
    NORM: ("norm", "normalized", "normalised", "normalization", "normalisation", "modern"),
    SENTENCE: ("sentence", "sentenceid", "sentid", "line"),
    DOCUMENT: ("document", "poemid", "file"),
}

SAMPLE_ROW_COUNT = 5000
# In the named corpora, forms have a mean similarity of 0.6 to 0.9 to lemmas and under 0.2 to tags.
MIN_COLUMN_SIMILARITY = 0.4
MAX_POS_TAG_COUNT = 200
MAX_LEMMAS_PER_FORM = 1.1  # The ratio of distinct lemmas to distinct forms.
MIN_UPPER_CASE_TAG_FRACTION = 0.8
MIN_FORMS_PER_TAG = 3  # The ratio of distinct forms to distinct tags.
MAX_MEAN_RUN_LENGTH = 3  # The mean number of consecutive equal values in an annotation column.

_CONFIDENCE = re.compile(r"[01][.,]\d+")


def identify_columns(path: StrPath, rows: Rows) -> tuple[int, ColumnIndices]:
    """Return the index of the first data row, and the column index of each role."""
    for row_index, row in enumerate(rows[:MAX_HEADER_LINE_NUMBER]):
        if column_indices := parse_header(row):
            return row_index + 1, column_indices
        column_indices = match_header_names(row)
        if LEMMA in column_indices and len(set(row)) > 1 and not _sample_columns(rows[:row_index]):
            form_index = _infer_form_column(path, rows[row_index + 1 :], column_indices)
            return row_index + 1, column_indices | {FORM: form_index}
    return 0, _infer_columns(path, rows)


def parse_header(row: Sequence[str]) -> ColumnIndices:
    """Return the column index of each role that `row` names, or {} if it is not a header."""
    column_indices = match_header_names(row)
    if LEMMA not in column_indices and NORM in column_indices:
        # Without lemmas, the normalized spelling is what the model must predict.
        column_indices[LEMMA] = column_indices.pop(NORM)
    return column_indices if FORM in column_indices and LEMMA in column_indices else {}


def match_header_names(row: Sequence[str]) -> ColumnIndices:
    """Return the column index of each role that a cell of `row` names."""
    cells = ["".join(filter(str.isalnum, cell.lower())) for cell in row]
    column_indices = {}
    for role, names in HEADER_NAMES_BY_ROLE.items():
        if name := next((name for name in names if name in cells), None):
            column_indices[role] = cells.index(name)
    return column_indices


def _infer_form_column(path: StrPath, rows: Rows, column_indices: ColumnIndices) -> int:
    """Return the index of the form column when the header names it in another language."""
    columns = _sample_columns(rows)
    lemmas = columns[column_indices[LEMMA]] if column_indices[LEMMA] < len(columns) else ()
    candidate_indices = [
        index
        for index, column in enumerate(columns)
        if index not in column_indices.values() and _is_similar(column, lemmas)
    ]
    if len(candidate_indices) != 1:
        raise _build_ambiguity_error(path)
    return candidate_indices[0]


def _infer_columns(path: StrPath, rows: Rows) -> ColumnIndices:
    """Return the column index of each role in a table that has no header."""
    columns = _sample_columns(rows)
    if len(columns) < 2:
        return {FORM: 0, LEMMA: 1}
    if len(columns) == 2:
        forms, lemmas = columns
        is_numbered_list = all(map(str.isdigit, forms)) and any(map(has_letter, lemmas))
        if is_numbered_list or (not _is_similar(forms, lemmas) and _is_tag_column(lemmas, forms)):
            raise _build_ambiguity_error(path)
        return {FORM: 0, LEMMA: 1}

    column_indices = _infer_word_columns(path, columns)
    form_index = column_indices[FORM]
    for index, column in enumerate(columns):
        if index <= form_index or index in column_indices.values() or not _varies_by_token(column):
            continue
        if any("=" in cell for cell in column):
            column_indices.setdefault(MSD, index)
        elif _is_tag_column(column, columns[form_index]) and not _is_n_best_column(columns, index):
            is_pos = len(set(column)) <= MAX_POS_TAG_COUNT and POS not in column_indices
            column_indices.setdefault(POS if is_pos else MSD, index)
    role_by_index = {index: role for role, index in column_indices.items()}
    roles = ", ".join(role_by_index.get(index, "(ignored)") for index in range(len(columns)))
    logger.info(f"{path} has no header. Its columns are read as: {roles}")
    return column_indices


def _infer_word_columns(path: StrPath, columns: Columns) -> ColumnIndices:
    """Return the indices of the form, lemma and, if present, normalized spelling columns.

    The form column is the first one to which a later column of words is similar.
    """
    for form_index, forms in enumerate(columns):
        similar_indices = [
            index
            for index in range(form_index + 1, len(columns))
            if _is_similar(forms, columns[index])
            and not _is_tag_column(columns[index], forms=())
            and not _is_n_best_column(columns, index)
        ]
        if not similar_indices:
            continue
        distinct_counts = {
            index: len({cell.lower() for cell in columns[index]})
            for index in (form_index, *similar_indices)
        }
        # Lemmas sort first: they are fewer than normalized spellings, and less similar to forms.
        similar_indices.sort(
            key=lambda index: (distinct_counts[index], _compute_similarity(forms, columns[index]))
        )
        max_lemma_count = MAX_LEMMAS_PER_FORM * distinct_counts[form_index] + 1
        if len(similar_indices) > 2 or distinct_counts[similar_indices[0]] > max_lemma_count:
            break
        return dict(zip((FORM, LEMMA, NORM), (form_index, *similar_indices), strict=False))
    raise _build_ambiguity_error(path)


def _is_n_best_column(columns: Columns, index: int) -> bool:
    """Return whether a column is between two confidences, like `lemmatize`'s alternative lemmas."""
    adjacent_columns = columns[index - 1 : index + 2 : 2]
    return len(adjacent_columns) == 2 and all(
        any(map(_CONFIDENCE.fullmatch, column)) for column in adjacent_columns
    )


def _sample_columns(rows: Rows) -> list[tuple[str, ...]]:
    """Transpose the token rows among the first `SAMPLE_ROW_COUNT`, dropping empty last columns."""
    token_rows = [
        row
        for row in rows[:SAMPLE_ROW_COUNT]
        if sum(map(bool, row)) > 1 and not row[0].startswith("# ")
    ]
    columns = list(zip_longest(*token_rows, fillvalue=""))
    while columns and not any(columns[-1]):
        columns.pop()
    return columns


def _is_similar(forms: Sequence[str], values: Sequence[str]) -> bool:
    return _compute_similarity(forms, values) > MIN_COLUMN_SIMILARITY


def _compute_similarity(forms: Sequence[str], values: Sequence[str]) -> float:
    """Return the mean Indel similarity, from 0 to 1, of each word to the value in its row."""
    similarities = [
        Indel.normalized_similarity(form.lower(), value.lower())
        for form, value in zip(forms, values, strict=False)
        if has_letter(form) and value.strip("_")
    ]
    return sum(similarities) / max(len(similarities), 1)


def _is_tag_column(column: Sequence[str], forms: Sequence[str]) -> bool:
    """Return whether the distinct values are mostly upper case, or far fewer than the `forms`."""
    values = {cell for cell in column if has_letter(cell)}
    if not values:
        return False
    upper_case_count = sum(value[:2].isupper() for value in values)
    is_upper_case = upper_case_count > MIN_UPPER_CASE_TAG_FRACTION * len(values)
    return is_upper_case or MIN_FORMS_PER_TAG * len(values) < len(set(forms))


def _varies_by_token(column: Sequence[str]) -> bool:
    """Return whether the value changes often, unlike a page or verse reference."""
    change_count = sum(previous != current for previous, current in pairwise(column))
    return MAX_MEAN_RUN_LENGTH * change_count >= len(column) - 1


def _build_ambiguity_error(path: StrPath) -> MouvanceError:
    return MouvanceError(
        f"{path}: cannot tell which column contains the forms and which the lemmas; add a header "
        "row with the names form and lemma, and optionally pos, msd and norm"
    )
