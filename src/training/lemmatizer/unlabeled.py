"""Reading `data.unlabeled`, and inferring a list of lemmas from its words."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from ...data.datasets.corpus_files import find_corpus_files
from ...data.datasets.lemma_corpus import LemmaCorpus
from ...data.directories import find_source_files
from ...data.segments import Segmenter, split_into_sentences
from ...data.sentences import Sentence
from ...data.tokens import find_elisions, has_letter
from ...errors import MouvanceError
from ...models.lemmatizer.lemmatizer import Lemmatizer
from ...models.lemmatizer.multiword.annotator import MultiwordAnnotator, expand_tokens
from ...models.lemmatizer.tagger.features import Words

logger = logging.getLogger(__name__)

MIN_KNOWN_WORD_FRACTION = 0.02  # A text in which fewer words are annotated anywhere is rejected.
MAX_FORM_COUNT = 100_000  # Lemmas are inferred from the most frequent unseen forms.
CONTEXT_RADIUS, GUESS_COUNT = 2, 5
# The pseudocounts of forms for any lemma, for one that is itself a word of the text, for one that
# the model knows, and for a lemma that the model did not propose.
NEW_LEMMA_SUPPORT, ATTESTED_LEMMA_SUPPORT, KNOWN_LEMMA_SUPPORT = 0.3, 1.0, 3.0
UNPROPOSED_LEMMA_SUPPORT = 0.2
MIN_SUPPORT = 1.1  # More than one form can give.


def read_unlabeled_sentences(corpus: LemmaCorpus, train: Sequence[Sentence]) -> list[Words]:
    """Return the tokens of `data.unlabeled`, split as `mouvance lemmatize` splits them."""
    if not corpus.unlabeled:
        return []
    known_forms = {form.lower() for sentence in train for form in sentence.forms}
    segmenter = Segmenter(elisions=find_elisions(known_forms), encoding=corpus.encoding)
    sentences: list[Words] = []
    for source in corpus.unlabeled:
        source_sentences = [
            tokens
            for path in _find_text_files(source, corpus.encoding)
            for tokens in split_into_sentences(segmenter.segment_file(path, path.name))
            if tokens
        ]
        _check_language(source, source_sentences, known_forms)
        sentences += source_sentences
    segmenter.log_notices()
    for description, count in (+segmenter.skipped_counts).items():
        logger.warning(f"In data.unlabeled, skipped {description}: {count:,}")
    logger.info(f"Read {sum(map(len, sentences)):,} tokens of data.unlabeled")
    return sentences


def convert_to_words(model: Lemmatizer, sentences: Sequence[Words]) -> list[Words]:
    """Split the multiword tokens, and respell the words, as `model` does before tagging."""
    respell_token = model.annotator.respell_token
    if model.splitter:
        annotator = MultiwordAnnotator(model.splitter, respell_token)
        sentences = [
            expand_tokens(tokens, annotator.split_sentence(tokens)) for tokens in sentences
        ]
    return [list(map(respell_token, words)) for words in sentences]


def infer_lemma_counts(model: Lemmatizer, sentences: Sequence[Words]) -> dict[str, int]:
    """Return the lowercase lemmas that explain several unseen forms, each with their number.

    The model's errors differ between the forms of a word, whereas its correct guesses agree. So
    each guess is reweighted by the *support* that its lemma has from the other forms, as in one
    step of expectation maximization.
    """
    word_counts = Counter(word.lower() for words in sentences for word in words)
    unseen_forms = [
        form
        for form, _ in word_counts.most_common()
        if has_letter(form) and form not in model.lexicon.forms
    ]
    distributions = list(_guess_lemmas(model, sentences, unseen_forms[:MAX_FORM_COUNT]))
    support = _sum_distributions(distributions)
    known_lemmas = {lemma.lower() for counts in model.lexicon.forms.values() for lemma in counts}
    for lemma in support:
        support[lemma] += NEW_LEMMA_SUPPORT + ATTESTED_LEMMA_SUPPORT * (lemma in word_counts)
        support[lemma] += KNOWN_LEMMA_SUPPORT * (lemma in known_lemmas)
    posteriors = []
    for probabilities in distributions:
        weights = {lemma: p * (support[lemma] - p) for lemma, p in probabilities.items()}
        unproposed_probability = max(1 - sum(probabilities.values()), 0)
        total = sum(weights.values()) + UNPROPOSED_LEMMA_SUPPORT * unproposed_probability
        posteriors.append({lemma: weight / total for lemma, weight in weights.items()})
    return {
        lemma: 1 + int(count)
        for lemma, count in _sum_distributions(posteriors).items()
        if count >= MIN_SUPPORT
    }


def _find_text_files(source: str, encoding: str) -> list[Path]:
    is_directory = Path(source).is_dir()
    return (
        find_source_files(Path(source), encoding) if is_directory else find_corpus_files([source])
    )


def _check_language(source: str, sentences: Sequence[Words], known_forms: Collection[str]) -> None:
    words = [token.lower() for tokens in sentences for token in tokens if has_letter(token)]
    if not words:
        raise MouvanceError(f"data.unlabeled={source} contains no words")
    if (known_count := sum(word in known_forms for word in words)) < (
        MIN_KNOWN_WORD_FRACTION * len(words)
    ):
        raise MouvanceError(
            f"data.unlabeled={source} must have the language and the script of data.train, but "
            f"only {known_count:,} of its {len(words):,} words occur there"
        )


def _guess_lemmas(
    model: Lemmatizer, sentences: Sequence[Words], forms: Sequence[str]
) -> Iterator[dict[str, float]]:
    """Yield the probabilities of the lowercase lemmas of each form, at its first occurrence."""
    remaining_forms, windows, focus_indices = set(forms), [], []
    for words in sentences:
        for index, word in enumerate(words):
            if word.lower() in remaining_forms:
                remaining_forms.remove(word.lower())
                windows.append(words[max(index - CONTEXT_RADIUS, 0) : index + CONTEXT_RADIUS + 1])
                focus_indices.append(min(index, CONTEXT_RADIUS))
    for guesses, index in zip(model.analyse(windows, GUESS_COUNT), focus_indices, strict=True):
        yield _sum_distributions([{lemma.lower(): p} for lemma, p in guesses[index]])


def _sum_distributions(distributions: Sequence[Mapping[str, float]]) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for distribution in distributions:
        for lemma, probability in distribution.items():
            totals[lemma] += probability
    return totals
