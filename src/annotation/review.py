"""Write a review sheet of the words whose lemmas have the lowest confidence."""

import heapq
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from math import isnan
from pathlib import Path
from typing import Any

from ..data.corpus import Inputs
from ..data.files import StrPath
from ..data.formats.review import write_review
from ..data.formats.xlsx import MAX_ROW_COUNT
from ..data.overwriting.check import check_output_path
from ..data.sentences import MSD, NORM, POS
from ..data.tokens import has_letter
from ..errors import MouvanceError
from .annotated_poem import group_by_poem
from .corrected_annotations import CorrectedAnnotation
from .corrections import normalize_spelling
from .input_annotations import merge_annotation, read_input_annotations
from .job import AnnotationJob

logger = logging.getLogger(__name__)

MAX_ALTERNATIVES = 4  # Lemmas listed in addition to the best one.
MAX_REVIEW_ROWS = MAX_ROW_COUNT - 2  # The instructions and the header take one row each.


def review_lemmas(
    inputs: Inputs,
    output: StrPath,
    model: StrPath | None = None,
    *,
    most: int = 5000,
    tokenized: bool = False,
    corrections: StrPath | Sequence[StrPath] = (),
    encoding: str = "utf-8",
) -> None:
    """Write a workbook for checking lemmas, lowest confidence first, as `mouvance review` does.

    Args:
        inputs: Anything that `read_poems` accepts, such as files, directories or a DataFrame.
        output: The `.xlsx` file to write. It must not exist.
        model: The model, as for `lemmatize`.
        most: The maximum number of words to list.
        tokenized: Whether each line is a sentence that is split at whitespace only.
        corrections: The path of an earlier review sheet, or several paths. The words that they
            correct or confirm are not listed again.
        encoding: The encoding of text files.

    Raises:
        MouvanceError: If `output` exists or does not end in `.xlsx`; if `most` is out of range; if
            an input, a review sheet or the model cannot be read; or if `model` is None and no
            released model matches the language of all inputs.

    Example:
        >>> review_lemmas("old.txt", "review.xlsx", most=200)
    """
    check_review_path(output)
    if not 0 < most <= MAX_REVIEW_ROWS:
        raise MouvanceError(f"--most must be between 1 and {MAX_REVIEW_ROWS:,}, got {most}")
    spelling_counts: Counter[str] = Counter()
    n_best = 1 + MAX_ALTERNATIVES
    with AnnotationJob(inputs, model, tokenized, encoding, corrections, n_best) as job:
        all_rows = _generate_rows(job, spelling_counts)
        rows = heapq.nsmallest(most, all_rows, key=lambda row: row["confidence"])
        for row in rows:
            row["like it"] = spelling_counts[normalize_spelling(row["word"])]
        layers = [
            layer
            for layer in dict.fromkeys((*job.lemmatizer.layers, POS, MSD, NORM))
            if layer in job.lemmatizer.layers or any(layer in row for row in rows)
        ]
        write_review(output, layers, rows)
        job.log_summary()
    logger.info(
        f"Wrote {len(rows):,} of {spelling_counts.total():,} words to {output}, "
        "lowest confidence first"
    )


def check_review_path(output: StrPath) -> None:
    """Raise `MouvanceError` unless a new review sheet can be written to `output`."""
    if Path(output).suffix.lower() != ".xlsx":
        raise MouvanceError(f"--output must end in .xlsx, got {output}")
    if Path(output).exists():
        raise MouvanceError(
            f"{output} already exists and may contain decisions; refusing to overwrite it. "
            "Specify a new file."
        )
    check_output_path(output)


def _generate_rows(job: AnnotationJob, spelling_counts: Counter[str]) -> Iterator[dict[str, Any]]:
    """Yield a sheet row for each unreviewed word, and count the word in `spelling_counts`."""
    for poem in group_by_poem(job.annotate_inputs(job.input_files)):
        input_annotations: list[dict[str, str]] = []
        for token_index, (segment, annotations, index) in enumerate(poem.tokens):
            if index == 0:
                input_annotations = read_input_annotations(segment)
            word, annotation = poem.words[token_index], annotations[index]
            if not has_letter(word) or isinstance(annotation, CorrectedAnnotation):
                continue
            spelling_counts[normalize_spelling(word)] += 1
            if input_annotations:
                annotation = merge_annotation(annotation, input_annotations[index])
            best_guess, *alternatives = annotation.guesses
            # An input's lemma that the model did not propose is the most in need of checking.
            confidence = 0.0 if isnan(best_guess.confidence) else best_guess.confidence
            yield {
                "before": poem.get_left_context(token_index),
                "word": word,
                "after": poem.get_right_context(token_index),
                "lemma": best_guess.lemma,
                "confidence": round(confidence, 3),
                "alternatives": ", ".join(guess.lemma for guess in alternatives),
                **annotation.layers,
                "file": poem.file_name,
                "poem_id": poem.id,
                "line": segment.line_number,
                "label": segment.label,
                "position": segment.first_position + index,
                "version": poem.version,
                "guess": best_guess.lemma,
            }
