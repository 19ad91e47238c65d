"""Write annotations as text, TSV or a table, or insert them into the input's own format."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import isnan
from typing import TYPE_CHECKING, Any, TextIO

from ..data.formats.token_lines import EMPTY_VALUES, TokenBlock, annotate_conllu, annotate_vrt
from ..data.formats.token_tables import TableBlock, escape_token_cell
from ..data.sentences import LEMMA
from ..data.tables import Table
from ..models.lemmatizer.block_annotator import Annotation
from .annotated_poem import AnnotatedSegment
from .conllu_sentences import SentenceBuilder
from .corrected_annotations import CorrectedAnnotation, match_word_count
from .input_annotations import merge_annotation, read_input_annotations
from .multiword_rows import expand_multiword_tokens

if TYPE_CHECKING:
    from ..data.formats.tei.names import Element

_CONLLU_LEMMA_COLUMN = 2


@dataclass
class AnnotationWriter:
    """Writes annotated segments in each output format.

    Attributes:
        layers: The model's layers other than the lemma.
        include_confidence: Whether to write confidences even if `n_best` is 1.
        n_best: The maximum number of lemmas per token.
        overwrite: Whether to replace the annotations that the input already has.
        skipped_counts: Receives the number of words that were not annotated, by description.
    """

    layers: Sequence[str]
    include_confidence: bool = False
    n_best: int = 1
    overwrite: bool = False
    skipped_counts: Counter[str] = field(default_factory=Counter)

    @property
    def has_scores(self) -> bool:
        return self.include_confidence or self.n_best > 1

    def write_text(self, segments: Iterable[AnnotatedSegment], file: TextIO) -> None:
        for segment, annotations in self._keep_input_annotations(_skip_markup_blocks(segments)):
            # A lemma with a space (über sich) would be read as two tokens.
            lemmas = [annotation.guesses[0].lemma.replace(" ", "_") for annotation in annotations]
            file.write(" ".join(lemmas))
            file.write("\n" if segment.is_line_end else " ")

    def write_tsv(self, segments: Iterable[AnnotatedSegment], file: TextIO) -> None:
        for segment, annotations in self._keep_input_annotations(_skip_markup_blocks(segments)):
            for word, (guesses, layers) in zip(segment.words, annotations, strict=True):
                cells = [escape_token_cell(word.replace("\n", ""))]
                if self.has_scores:
                    for lemma, confidence in guesses:
                        cells += (
                            escape_token_cell(lemma),
                            "" if isnan(confidence) else f"{confidence:.3f}",
                        )
                else:
                    cells.append(escape_token_cell(guesses[0].lemma))
                if self.layers:
                    cells += ["", ""] * (self.n_best - len(guesses))
                    cells += [escape_token_cell(layers.get(name) or "_") for name in self.layers]
                file.write("\t".join(cells) + "\n")
            if segment.is_line_end:
                file.write("\n")

    def build_table(self, segments: Iterable[AnnotatedSegment]) -> Table:
        """Return a table with one row per token. The rows are generated lazily."""
        header = ["token", LEMMA, "confidence"]
        for rank in range(2, self.n_best + 1):
            header += f"{LEMMA}_{rank}", f"confidence_{rank}"
        header += *self.layers, "file", "poem_id", "line", "label", "position"

        def generate_rows() -> Iterator[list[Any]]:
            for segment, annotations in self._keep_input_annotations(segments):
                location = segment.file, segment.poem_id, segment.line_number, segment.label
                for index, (guesses, layers) in enumerate(annotations):
                    row: list[Any] = [segment.words[index].replace("\n", "")]
                    for lemma, confidence in guesses:
                        row += lemma, None if isnan(confidence) else round(confidence, 3)
                    row += [None, None] * (self.n_best - len(guesses))
                    yield [
                        *row,
                        *map(layers.get, self.layers),
                        *location,
                        segment.first_position + index,
                    ]

        return Table(header, generate_rows())

    def write_token_table(self, segments: Iterable[AnnotatedSegment], file: TextIO) -> None:
        """Write the token table from which `segments` were read as TSV, with its own columns."""
        for cells in self._annotate_token_table(segments, is_tsv=True):
            file.write("\t".join(cells) * any(cells) + "\n")

    def build_token_table(self, segments: Iterable[AnnotatedSegment]) -> Table:
        """Return the token table from which `segments` were read, with its own columns."""
        rows = self._annotate_token_table(segments, is_tsv=False)
        return Table(next(rows), rows)

    def write_conllu(
        self, segments: Iterable[AnnotatedSegment], file: TextIO, file_names: Sequence[str]
    ) -> None:
        """Write CoNLL-U. Input that is CoNLL-U keeps its rows; other input gets new sentences."""
        sentence_builder = SentenceBuilder(file_names)
        for segment, annotations in segments:
            block = segment.origin
            if isinstance(block, TokenBlock) and block.is_conllu:
                if len(file_names) > 1 and block.word_row_indices and block.rows[-1] != [""]:
                    block.rows.append([""])  # Separates it from the next file's first sentence.
            elif segment.words:
                block = sentence_builder.build_block(segment)
                ((_, annotations),) = self._keep_input_annotations([(segment, annotations)])
            else:
                continue
            for row, annotation in expand_multiword_tokens(block, annotations, self.overwrite):
                annotate_conllu(row, *self._build_row_update(annotation, row[_CONLLU_LEMMA_COLUMN]))
            file.writelines("\t".join(row) + "\n" for row in block.rows)

    def write_vrt(self, segments: Iterable[AnnotatedSegment], file: TextIO) -> None:
        column_names = [LEMMA, *self.layers]
        if self.include_confidence:
            column_names.append("confidence")
        for segment, annotations in segments:
            block = segment.origin
            updates = []
            for row_index, annotation in zip(block.word_row_indices, annotations, strict=True):
                lemma = block.get_annotations(row_index).get(LEMMA, "")
                updates.append(self._build_update(annotation, "confidence", lemma))
                self._count_preserved_lemma(bool(lemma) and not updates[-1][1])
            annotate_vrt(block, column_names, updates)
            file.writelines("\t".join(row) + "\n" for row in block.rows)

    def write_tei(self, segments: Iterable[AnnotatedSegment], file: TextIO, root: Element) -> None:
        """Annotate the tree under `root`, from which `segments` were read, and write it."""
        from ..data.formats.tei.annotation import Annotator

        annotator = Annotator()
        for segment, annotations in segments:
            reader, line, tokens = segment.origin
            for token, annotation in zip(tokens, annotations, strict=True):
                if token.elements or any(map(str.isalnum, token.text)):
                    lemma = next(filter(None, (item.get(LEMMA) for item in token.elements)), "")
                    values, overwrite_keys = self._build_update(annotation, "cert", lemma)
                    self._count_preserved_lemma(bool(lemma) and not overwrite_keys)
                    if not annotator.annotate_token(reader, line, token, values, overwrite_keys):
                        self.skipped_counts["words whose markup does not allow a w element"] += 1
        annotator.write_document(root, file)

    def _keep_input_annotations(
        self, segments: Iterable[AnnotatedSegment]
    ) -> Iterator[AnnotatedSegment]:
        """Yield `segments` with the input's lemmas and tags, unless `overwrite` is set."""
        for segment, annotations in segments:
            input_annotations = [] if self.overwrite else read_input_annotations(segment)
            for index, input_values in enumerate(input_annotations):
                if input_values:
                    is_corrected = isinstance(annotations[index], CorrectedAnnotation)
                    self._count_preserved_lemma(LEMMA in input_values and not is_corrected)
                    annotations[index] = merge_annotation(
                        annotations[index], input_values, self.n_best
                    )
            yield segment, annotations

    def _annotate_token_table(
        self, segments: Iterable[AnnotatedSegment], is_tsv: bool
    ) -> Iterator[list[str]]:
        """Yield the header and the rows. Scores, and a lemma that has no column, get new ones."""
        new_columns = None
        for segment, annotations in segments:
            block: TableBlock = segment.origin
            if new_columns is None:
                new_columns = [] if LEMMA in block.column_indices else [LEMMA, *self.layers]
                new_columns = [name for name in new_columns if name not in block.column_indices]
                new_columns += ["confidence"] * self.has_scores
                new_columns += [f"{LEMMA}{rank}" for rank in range(2, self.n_best + 1)]
                yield [*block.columns, *new_columns]
            new_values = {}
            for row_index, annotation in zip(block.word_row_indices, annotations, strict=True):
                existing_lemma = block.get_annotations(row_index).get(LEMMA, "")
                values, overwrite_keys = self._build_row_update(annotation, existing_lemma)
                block.annotate_row(row_index, values, overwrite_keys)
                new_values[row_index] = values
            for row_index, cells in enumerate(block.tsv_rows if is_tsv else block.rows):
                new_cells = [new_values.get(row_index, {}).get(name, "") for name in new_columns]
                yield [*cells, *(map(escape_token_cell, new_cells) if is_tsv else new_cells)]

    def _build_row_update(
        self, annotation: Annotation, existing_lemma: str
    ) -> tuple[dict[str, str], set[str]]:
        """Return `_build_update`'s result for a row whose lemma column has `existing_lemma`."""
        values, overwrite_keys = self._build_update(annotation, "confidence", existing_lemma)
        is_preserved = existing_lemma not in EMPTY_VALUES and not overwrite_keys
        self._count_preserved_lemma(is_preserved)
        if is_preserved and existing_lemma != values[LEMMA]:
            # Omit the scores, which do not describe the lemma that stays in the row.
            values = {LEMMA: values[LEMMA], **match_word_count(annotation, existing_lemma).layers}
        return values, overwrite_keys

    def _build_update(
        self, annotation: Annotation, confidence_key: str, existing_lemma: str
    ) -> tuple[dict[str, str], set[str]]:
        """Return a word's attribute values, and the keys whose existing values they replace."""
        if existing_lemma not in EMPTY_VALUES and not (
            self.overwrite or isinstance(annotation, CorrectedAnnotation)
        ):
            annotation = match_word_count(annotation, existing_lemma)
        (best_guess, *alternatives), layers = annotation
        values = {LEMMA: best_guess.lemma}
        if layers:
            values |= {name: value for name, value in layers.items() if value not in EMPTY_VALUES}
        if self.has_scores and not isnan(best_guess.confidence):
            values[confidence_key] = f"{best_guess.confidence:.3f}"
        for rank, (lemma, confidence) in enumerate(alternatives, 2):
            values[f"{LEMMA}{rank}"] = f"{lemma}:{confidence:.3f}"
        if self.overwrite:
            return values, set(values)
        if isinstance(annotation, CorrectedAnnotation):
            return values, {LEMMA, confidence_key, *annotation.edited_layers}
        return values, set()

    def _count_preserved_lemma(self, is_preserved: bool) -> None:
        if is_preserved:
            self.skipped_counts["words that already have a lemma (--overwrite replaces it)"] += 1


def _skip_markup_blocks(segments: Iterable[AnnotatedSegment]) -> Iterator[AnnotatedSegment]:
    """Omit the tags and blank lines between the sentences of CoNLL-U and VRT input."""
    return (
        (segment, annotations)
        for segment, annotations in segments
        if annotations or not isinstance(segment.origin, TokenBlock)
    )
