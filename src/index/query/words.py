"""Lookups between the words, forms and lemmas of a lemmatized index.

A word is one occurrence in a verse or in prose, and words are numbered in reading order. The array
`word_starts` is indexed by the lines' ranks. A form is a row of the table `forms`: a lower-case
spelling with one lemma. The words of a multiword token all have the token's spelling and span.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from ...data.cleaning import normalize_typography
from ...kernels.ragged import expand_rows
from ..serialization import replace_surrogates
from ..store import Index, NotFoundError


class Word(NamedTuple):
    """The word at `text[start:end]` of a line."""

    start: int
    end: int
    lemma: str


def require_lemmas(index: Index) -> None:
    if not index.has_lemmas:
        raise NotFoundError(
            f"{index.path.name} has no lemmas: build it with `mouvance index --lemmas MODEL`"
        )


def describe_lemma_source(index: Index) -> str:
    """Return a sentence that says whether the lemmas are the input's or a model's."""
    counts, model_name = index.info["counts"], index.info["lemmatizer"]
    input_count = counts.get("input_lemmas", 0)
    if not input_count:
        return f"The lemmas are predictions of the model {model_name}."
    if input_count == counts["words"]:
        return "The lemmas are those of the source files."
    return (
        f"The lemmas of {input_count:,} of the {counts['words']:,} words are those of the source "
        f"files, and the others are predictions of the model {model_name}."
    )


def normalize_word(word: str) -> str:
    """Return a word that a user typed in NFC, without editorial marks or surrounding spaces."""
    return normalize_typography(normalize("NFC", replace_surrogates(word).strip()))


def resolve_lemmas(index: Index, word: str) -> dict[int, str]:
    """Return the lemmas that `word` denotes, by lemma number.

    Those are the lemmas spelled like `word` as typed, in lower case or capitalized, the closest
    first. If there are none, they are the lemmas of the form `word`.
    """
    require_lemmas(index)
    normalized_word = normalize_word(word)
    rows = index.fetch_rows(
        "SELECT number, lemma FROM lemmas WHERE lemma IN (?1, ?2, ?3, ?4) "
        "ORDER BY lemma != ?1, lemma != ?2",
        replace_surrogates(word),
        normalized_word,
        normalized_word.lower(),
        normalized_word.capitalize(),
    )
    return dict(rows) or find_form_lemmas(index, word)


def resolve_lemma(index: Index, word: str) -> tuple[int, str]:
    """Return the number and text of the first of `resolve_lemmas`, or raise `NotFoundError`."""
    for lemma_number, lemma in resolve_lemmas(index, word).items():
        return lemma_number, lemma
    raise NotFoundError(f"{index.path.name} has no lemma or word form “{word}”")


def find_form_lemmas(index: Index, form: str) -> dict[int, str]:
    """Return the lemmas of `form` by lemma number, the one that it has most often first."""
    rows = index.fetch_rows(
        "SELECT f.number, l.number, l.lemma FROM forms AS f JOIN lemmas AS l ON l.number = f.lemma "
        "WHERE form = ?",
        normalize_word(form).lower(),
    )
    rows.sort(key=lambda row: -np.count_nonzero(index.get_array("word_forms") == row[0]))
    return {lemma_number: lemma for _, lemma_number, lemma in rows}


def fetch_line_words(index: Index, line_numbers: Iterable[int]) -> list[list[Word]]:
    """Return the words of each verse or prose line, or empty lists if the index has no lemmas."""
    line_numbers = list(line_numbers)
    words_by_line: list[list[Word]] = [[] for _ in line_numbers]
    if index.has_lemmas:
        ranks = index.reading_order.ranks[line_numbers]
        word_numbers, line_indices = expand_rows(index.get_array("word_starts"), ranks)
        form_numbers = index.get_array("word_forms")[word_numbers]
        lemmas = fetch_lemma_texts(index, index.get_array("form_lemmas")[form_numbers])
        starts, ends = index.get_array("word_spans")[:, word_numbers].tolist()
        for line_index, start, end, lemma in zip(
            line_indices.tolist(), starts, ends, lemmas, strict=True
        ):
            words_by_line[line_index].append(Word(start, end, lemma))
    return words_by_line


def find_lemma_words(index: Index, lemma_numbers: Sequence[int]) -> np.ndarray:
    """Return the numbers of the words that have one of the lemmas, in corpus order."""
    word_forms, form_lemmas = index.get_array("word_forms"), index.get_array("form_lemmas")
    word_mask = np.zeros(len(word_forms), bool)
    for lemma_number in lemma_numbers:
        # Forms are sorted by lemma, so the forms of one lemma are a range.
        bounds = np.array([lemma_number, lemma_number + 1], np.int32)
        start, stop = np.searchsorted(form_lemmas, bounds).tolist()
        word_mask |= (word_forms >= start) & (word_forms < stop)
    return np.flatnonzero(word_mask)


def get_word_lines(index: Index, word_numbers: np.ndarray) -> np.ndarray:
    """Return the line number of each word."""
    return index.reading_order.lines[get_word_ranks(index, word_numbers)]


def get_word_ranks(index: Index, word_numbers: np.ndarray) -> np.ndarray:
    """Return the rank of each word's line in the reading order."""
    return (
        np.searchsorted(index.get_array("word_starts"), word_numbers.astype(np.int32), "right") - 1
    )


def fetch_lemma_texts(index: Index, lemma_numbers: Iterable[int]) -> list[str]:
    return [lemma for (lemma,) in index.fetch_by_number("t.lemma", "lemmas", lemma_numbers)]
