"""Label the old-Finnish recipe's running text, and analyse its modern vocabulary."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ....data.cleaning import fold_spelling
from ....data.sentences import Sentence
from . import bibles, sources
from .corrections import apply_overrides, correct_quotations, standardize_lemma
from .homograph_classifier import label_occurrences
from .homograph_features import describe_occurrences
from .homographs import SplitName, assign_split, read_homograph_labels, read_homographs
from .labelling import build_modernizer, label_passages
from .morphology import Reading
from .passages import build_quotation_passages, build_verse_passages
from .treebanks import label_treebank_sentence
from .vocabulary import analyse_modern_words, count_modern_words, extend_vocabulary

logger = logging.getLogger(__name__)

OVERLAP_NGRAM_LENGTH = 5  # Text that shares this many consecutive words with the gold is excluded.


class LabelledText(NamedTuple):
    forms: Sequence[str]
    readings: Sequence[Reading]
    split_name: SplitName = "train"


class LabelledCorpus(NamedTuple):
    quotations: list[LabelledText]
    quotation_periods: list[str]
    verses: list[LabelledText]
    treebank_sentences: list[LabelledText]
    vocabulary: list[Reading]  # Of modern words. A reading's weight is its expected count.
    headwords: set[str]


def label_corpus(gold_sentences: Iterable[Sentence]) -> LabelledCorpus:
    """Label all of the recipe's text, except any that overlaps with `gold_sentences`."""
    headwords = sources.read_headwords()
    old_bible, modern_bible = bibles.read_bible_1776(), bibles.read_bible_1938()
    modern_counts = count_modern_words([*old_bible.values(), *modern_bible.values()], headwords)
    modernizer = build_modernizer(modern_counts, bibles.extract_names(modern_bible.values()))

    gold_ngrams = {ngram for sentence in gold_sentences for ngram in extract_ngrams(sentence.forms)}
    quotations = [
        quotation
        for quotation in sources.read_quotations()
        if gold_ngrams.isdisjoint(extract_ngrams(quotation.forms))
    ]
    verses = [
        verse
        for verse in build_verse_passages(old_bible, modern_bible)
        if gold_ngrams.isdisjoint(extract_ngrams(verse.forms))
    ]

    logger.info(f"Lemmatizing {len(quotations):,} quotations and {len(verses):,} Bible verses")
    passages = build_quotation_passages(quotations) + verses
    old_names = bibles.extract_names(old_bible.values())
    labels = label_passages(passages, modernizer, headwords, old_names)
    overrides = correct_quotations(quotations, labels[: len(quotations)], modernizer)
    labels = [[apply_overrides(reading, overrides) for reading in readings] for readings in labels]
    homographs, homograph_labels = read_homographs(), read_homograph_labels()
    occurrences = list(describe_occurrences(passages, labels, homographs, modernizer))
    label_occurrences(occurrences, passages, labels, homograph_labels)
    del occurrences  # Their features take hundreds of megabytes.
    labels = [list(map(standardize_lemma, readings)) for readings in labels]
    texts = [
        LabelledText(passage.forms, readings, assign_split(passage, homograph_labels))
        for passage, readings in zip(passages, labels, strict=True)
    ]
    treebank_texts = [
        LabelledText(sentence.forms, label_treebank_sentence(sentence, homographs, modernizer))
        for sentence in sources.read_treebank_sentences()
        if gold_ngrams.isdisjoint(extract_ngrams(sentence.forms))
    ]

    quotation_texts, verse_texts = texts[: len(quotations)], texts[len(quotations) :]
    vocabulary = [
        standardize_lemma(apply_overrides(reading, overrides))
        for reading in analyse_modern_words(modern_counts, modernizer, headwords)
    ]
    quotation_readings = (
        reading
        for text in quotation_texts
        if text.split_name == "train"
        for reading in text.readings
    )
    vocabulary = extend_vocabulary(vocabulary, quotation_readings, headwords, modernizer.analyser)
    periods = [quotation.period for quotation in quotations]
    return LabelledCorpus(
        quotation_texts, periods, verse_texts, treebank_texts, vocabulary, headwords
    )


def extract_ngrams(forms: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Yield the word n-grams of `forms`, ignoring case, punctuation and spelling variation."""
    text = " ".join(forms).lower()
    letters = "".join(character for character in text if character.isalpha() or character == " ")
    words = fold_spelling(letters).split()
    return zip(*(words[start:] for start in range(OVERLAP_NGRAM_LENGTH)), strict=False)
