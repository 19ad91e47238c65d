"""Write a multiword token to CoNLL-U, as a range row followed by a row for each word."""

from collections.abc import Iterator, Sequence

from ..data.formats.conllu import COLUMN_COUNT
from ..data.formats.token_lines import TokenBlock
from ..models.lemmatizer.block_annotator import Annotation
from ..models.lemmatizer.multiword.annotator import MultiwordAnnotation
from .corrected_annotations import CorrectedAnnotation, reduce_to_head_word

_LEMMA_TO_FEATS = slice(2, 6)
_XPOS_COLUMN = 4
_HEAD_TO_DEPS = slice(6, 9)


def expand_multiword_tokens(
    block: TokenBlock, annotations: Sequence[Annotation], overwrite: bool
) -> Iterator[tuple[list[str], Annotation]]:
    """Add the rows of multiword tokens to `block`, and return each word's row and annotation.

    A token keeps its single row if its sentence has a tree, in which new words would have no head,
    or if the row has values that must be kept.
    """
    annotation_by_row = dict(zip(block.word_row_indices, annotations, strict=True))
    if not any(isinstance(annotation, MultiwordAnnotation) for annotation in annotations):
        return ((block.rows[index], annotation) for index, annotation in annotation_by_row.items())
    can_renumber = not any(map(_depends_on_ids, block.rows))
    rows: list[list[str]] = []
    words: list[tuple[list[str], Annotation]] = []
    for row_index, row in enumerate(block.rows):
        rows.append(row)
        if (annotation := annotation_by_row.get(row_index)) is None:
            continue
        first_id = len(words) + 1
        is_replaced = overwrite or isinstance(annotation, CorrectedAnnotation)
        kept_values = [row[_XPOS_COLUMN]] if is_replaced else row[_LEMMA_TO_FEATS]
        if isinstance(annotation, MultiwordAnnotation) and can_renumber and _is_empty(kept_values):
            row[0] = f"{first_id}-{len(words) + len(annotation.words)}"
            row[_LEMMA_TO_FEATS] = ["_"] * len(row[_LEMMA_TO_FEATS])
            for word_id, (form, word_annotation) in enumerate(annotation.words, first_id):
                rows.append([str(word_id), form.replace("\n", ""), *"_" * (COLUMN_COUNT - 2)])
                words.append((rows[-1], word_annotation))
        else:
            row[0] = str(first_id) if can_renumber else row[0]
            words.append((row, reduce_to_head_word(annotation)))
    block.rows = rows
    return iter(words)


def _depends_on_ids(row: Sequence[str]) -> bool:
    """Return whether `row` has a dependency relation, or is a range or an empty node."""
    is_token = row[0][:1].isdecimal()
    return is_token and not (row[0].isdecimal() and _is_empty(row[_HEAD_TO_DEPS]))


def _is_empty(cells: Sequence[str]) -> bool:
    return all(cell in ("_", "") for cell in cells)
