"""Builds the tables and arrays that store the form and lemma of each word of verse and prose."""

import logging
from collections.abc import Callable, Sequence
from itertools import chain, compress, count

import numpy as np

from ...data.cleaning import normalize_typography
from ...data.multiword_tokens import split_value
from ...data.tokens import has_letter
from ...kernels.ragged import compute_offsets, expand_rows
from .database_writer import DatabaseWriter
from .lemmatization import ParallelLemmatizer, Predictions
from .lines import CorpusLines
from .sentence_plan import plan_sentences
from .tokens import InputWord, Tokens, find_input_words, merge_input_words, tokenize_lines

logger = logging.getLogger(__name__)

INPUT_LEMMA_CONFIDENCE = 1.0


def create_lemma_builder(
    corpus_lines: CorpusLines, lemmatizer: ParallelLemmatizer | None, overwrite: bool
) -> LemmaTableBuilder | None:
    """Return None if neither the input nor a model supplies lemmas."""
    order = corpus_lines.reading_order
    input_words = [] if overwrite else find_input_words(corpus_lines.marked_lines)
    if not input_words and not lemmatizer:
        return None
    texts = corpus_lines.get_texts(order.lines)
    elisions = lemmatizer.model.elisions if lemmatizer else ()
    tokens = tokenize_lines(texts, order.poem_starts, elisions)
    return LemmaTableBuilder(tokens, len(texts), input_words, lemmatizer)


class LemmaTableBuilder:
    """Lemmatizes the words, which are the tokens that contain a letter.

    A word keeps the lemma that the input gives it. Without a lemmatizer, other words are omitted.
    For a large corpus, the constructor starts worker processes and `write_tables` waits for them.
    """

    def __init__(
        self,
        tokens: Tokens,
        line_count: int,
        input_words: Sequence[InputWord],
        lemmatizer: ParallelLemmatizer | None,
    ) -> None:
        tokens, input_indices = merge_input_words(tokens, input_words)
        word_mask = np.array(list(map(has_letter, tokens.spellings)), bool)[tokens.spelling_numbers]
        if not lemmatizer:
            if omitted_count := np.count_nonzero(word_mask & (input_indices < 0)):
                logger.warning(
                    f"Words with no lemma in the input (--lemmas adds them): {omitted_count:,}"
                )
            word_mask &= input_indices >= 0
        tokens = tokens._replace(spellings=list(map(normalize_typography, tokens.spellings)))
        self._forms, form_by_spelling = _number_alphabetically(
            [spelling.lower() for spelling in tokens.spellings]
        )
        self._word_forms = form_by_spelling[tokens.spelling_numbers[word_mask]]
        self._word_starts = compute_offsets(
            np.bincount(tokens.line_ranks[word_mask], minlength=line_count)
        )
        spans = tokens.spans[:, word_mask]
        self._word_spans = spans.astype(np.min_scalar_type(int(spans.max(initial=0))))

        # `_lemma_indices` maps each word to an item of the input's lemmas followed by the model's.
        self._input_lemmas = [word.lemma for word in input_words]
        self._lemma_indices = input_indices[word_mask]
        self._splits_tokens = bool(lemmatizer and lemmatizer.model.splitter)
        self._wait_for_predictions: Callable[[], Predictions] = lambda: ([], [])
        missing_mask = self._lemma_indices < 0
        if lemmatizer and missing_mask.any():
            logger.info(f"Lemmatizing {len(self._word_forms):,} words")
            sentences, prediction_indices = plan_sentences(
                tokens,
                np.flatnonzero(word_mask)[missing_mask],
                self._forms,
                form_by_spelling,
                lemmatizer.depends_on_context,
            )
            self._lemma_indices[missing_mask] = len(input_words) + prediction_indices
            self._wait_for_predictions = lemmatizer.submit_sentences(sentences)

    def write_tables(self, writer: DatabaseWriter) -> dict[str, int]:
        """Wait for the lemmas, queue the tables and arrays, and return the counts for `info`."""
        predicted_lemmas, predicted_confidences = self._wait_for_predictions()
        all_lemmas = self._input_lemmas + predicted_lemmas
        confidences = [INPUT_LEMMA_CONFIDENCE] * len(self._input_lemmas) + predicted_confidences
        input_mask = self._lemma_indices < len(self._input_lemmas)
        word_confidences = np.array(confidences)[self._lemma_indices]
        if self._splits_tokens:
            all_lemmas, token_indices = self._split_multiword_tokens(all_lemmas)
            input_mask, word_confidences = (
                input_mask[token_indices],
                word_confidences[token_indices],
            )
        # The lemmas of punctuation belong to no word.
        used_mask = np.bincount(self._lemma_indices, minlength=len(all_lemmas)) > 0
        lemmas, lemma_numbers = _number_alphabetically(list(compress(all_lemmas, used_mask)))
        word_lemmas = lemma_numbers[np.cumsum(used_mask)[self._lemma_indices] - 1]

        # The table `forms` has a row for each distinct (lemma, form) pair.
        packed_pairs, word_rows, word_counts = np.unique(
            word_lemmas << 32 | self._word_forms, return_inverse=True, return_counts=True
        )
        row_lemmas, row_forms = np.array(np.divmod(packed_pairs, 1 << 32), np.int32)
        mean_confidences = (np.bincount(word_rows, word_confidences) / word_counts).round(3)
        form_texts = (self._forms[number] for number in row_forms.tolist())

        writer.add_rows("lemmas", enumerate(lemmas))
        writer.add_rows(
            "forms",
            zip(count(), form_texts, row_lemmas.tolist(), mean_confidences.tolist(), strict=False),
        )
        writer.add_arrays(
            {
                "word_starts": self._word_starts,
                "word_forms": word_rows.astype(np.int32),
                "word_spans": self._word_spans,
                "form_lemmas": row_lemmas,
                "form_ranks": row_forms,
            }
        )
        input_count = int(np.count_nonzero(input_mask))
        return {"words": len(word_rows), "lemmas": len(lemmas), "input_lemmas": input_count}

    def _split_multiword_tokens(self, lemmas: list[str]) -> tuple[list[str], np.ndarray]:
        """Make a word of each part of a lemma such as `ego+cum`, with its token's form and span.

        Return the lemmas that `_lemma_indices` now refers to, and each word's former index.
        """
        word_lemmas = list(map(split_value, lemmas))
        offsets = compute_offsets(list(map(len, word_lemmas)))
        self._lemma_indices, token_indices = expand_rows(offsets, self._lemma_indices)
        self._word_forms = self._word_forms[token_indices]
        self._word_spans = self._word_spans[:, token_indices]
        self._word_starts = np.searchsorted(token_indices, self._word_starts).astype(np.int32)
        return list(chain.from_iterable(word_lemmas)), token_indices


def _number_alphabetically(texts: list[str]) -> tuple[list[str], np.ndarray]:
    """Return the sorted distinct texts, and the index of each of `texts` among them."""
    sorted_texts = sorted(set(texts))
    index_by_text = dict(zip(sorted_texts, count(), strict=False))
    return sorted_texts, np.fromiter(map(index_by_text.__getitem__, texts), np.int64, len(texts))
