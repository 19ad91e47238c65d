"""Select the released model for a text's language, and cache the most recently opened model.

Models are ranked by the hashes of their forms, so a model is opened only if it may be the one.
"""

import threading
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cache, lru_cache
from itertools import chain, islice
from math import log, sqrt
from pathlib import Path

from ..data.cleaning import normalize_typography
from ..data.files import StrPath
from ..data.segments import Segment
from ..data.tokens import has_letter
from ..errors import MouvanceError
from ..kernels.arrays import Indices
from ..kernels.device import choose_device
from ..models.lemmatizer.lemmatizer import DEFAULT_MODEL, Lemmatizer
from ..models.lemmatizer.lexicon import Lexicon
from ..models.lemmatizer.lexicon_tables import hash_forms
from ..models.lemmatizer.storage import read_form_hashes
from ..models.store.directory import find_model, find_released_models, read_config
from ..models.store.release import list_models
from .related_languages import compute_language_evidence

SAMPLE_TOKEN_COUNT = 3000
MIN_WORD_LENGTH = 4  # Shorter words occur by chance in the lexicon of any language.

# Coverage is the fraction of a text's long words that are in a model's lexicon. It is over 0.4
# for text in the model's language, up to 0.4 for a related one, and below 0.1 for others.
MIN_COVERAGE = 0.25
MIN_DEFAULT_MODEL_COVERAGE = 0.1
CONCLUSIVE_COVERAGE = 0.4  # From this coverage on, spelling is not tested.
# With fewer long words, coverage can be 0 by chance, so spelling alone decides for DEFAULT_MODEL.
MIN_WORDS_FOR_COVERAGE = 3
MIN_WORDS_FOR_INPUT_CHECK = 40  # One of several inputs needs this many long words to be checked.

# The cross-entropy of a text in a model's language exceeds that of the model's lexicon by less than
# MAX_EXCESS_CROSS_ENTROPY + SAMPLING_MARGIN / sqrt(character_count) nats per character.
MAX_EXCESS_CROSS_ENTROPY = 0.7
SAMPLING_MARGIN = 1.5
# Below this coverage, a text may be in a related language. It is then rejected if its evidence is
# under -max(MIN_EVIDENCE_MARGIN, EVIDENCE_MARGIN * sqrt(word_count)).
MAX_RELATED_LANGUAGE_COVERAGE = 0.6
MIN_EVIDENCE_MARGIN = 1
EVIDENCE_MARGIN = 0.25
_ALPHABET_SIZE = 30
_BIGRAM_PRIOR_WEIGHT = 5
_LEXICON_SAMPLE_SIZE = 10_000


def sample_tokens(segments: Iterable[Segment]) -> list[str]:
    """Return the first `SAMPLE_TOKEN_COUNT` tokens of `segments`, for `select_model`."""
    tokens = chain.from_iterable(segment.words for segment in segments)
    return list(islice(tokens, SAMPLE_TOKEN_COUNT))


def select_model(tokens_by_input: Mapping[str, Iterable[str]]) -> str:
    """Return the name of the released lemmatizer for the language of all the inputs.

    `tokens_by_input` maps each input's name to its first tokens. Raise `MouvanceError` if no model
    matches the inputs as a whole, or if one input is in a different language from the others.
    """
    model_names = [name for name, (kind, _) in list_models().items() if kind == "lemmatizer"]
    words_by_input = {name: _normalize_words(tokens) for name, tokens in tokens_by_input.items()}
    all_words = list(chain.from_iterable(words_by_input.values()))
    coverages = {
        name: _compute_coverage(all_words, _load_form_hashes(name)) for name in model_names
    }
    ranked_names = sorted(model_names, key=lambda name: (-coverages[name], name != DEFAULT_MODEL))
    model_name = next((name for name in ranked_names if _is_model_language(all_words, name)), None)
    if model_name is None:
        first_input, *other_inputs = words_by_input
        subject = f"{first_input} and the other inputs are" if other_inputs else f"{first_input} is"
        raise MouvanceError(
            f"{subject} not in the language of any released model ({', '.join(model_names)}). "
            "Specify a model with --model, or train your own."
        )
    for input_name, words in words_by_input.items():
        is_long_enough = len(_filter_long_words(words)) >= MIN_WORDS_FOR_INPUT_CHECK
        if is_long_enough and not _is_model_language(words, model_name):
            raise MouvanceError(
                f"{input_name} is not in the language of the model {model_name}, which was "
                "selected for the other inputs. Lemmatize it separately, or specify a model "
                f"({', '.join(model_names)}) with --model."
            )
    return model_name


def select_language(
    lemmatizer: Lemmatizer, tokens_by_language: Mapping[str | None, list[str]]
) -> str | None:
    """Return the language of a multilingual text that `lemmatizer` should annotate.

    This is the main language, None, unless the model does not know it and knows another one.
    """
    words_by_language = {
        language: _filter_long_words(_normalize_words(tokens))
        for language, tokens in tokens_by_language.items()
    }

    def measure_coverage(language: str | None) -> float:
        words = words_by_language.get(language, [])
        return _compute_coverage(words, lemmatizer.lexicon.tables.form_hashes)

    coverages = {
        language: measure_coverage(language)
        for language, words in words_by_language.items()
        if language and len(words) >= MIN_WORDS_FOR_COVERAGE
    }
    if max(coverages.values(), default=0) < MIN_COVERAGE:
        return None
    if measure_coverage(None) >= MIN_DEFAULT_MODEL_COVERAGE:
        return None
    return max(coverages, key=coverages.__getitem__)


def open_model(model: StrPath) -> Lemmatizer:
    """Return the lemmatizer for a model name or directory, reusing the most recent one.

    The cache matters because a notebook may lemmatize each row of a table in a separate call. The
    model is loaded again if its configuration, the device or the calling thread has changed.
    """
    model_directory = find_model(model)
    config = repr(read_config(model_directory))
    return _load_cached_model(model_directory, config, choose_device(), threading.get_ident())


@lru_cache(maxsize=1)
def _load_cached_model(model_directory: Path, *_cache_key: object) -> Lemmatizer:
    return Lemmatizer.load(model_directory)


@cache
def _load_form_hashes(model_name: str) -> Indices:
    return read_form_hashes(find_released_models()[model_name])


@cache
def _load_lexicon(model_name: str) -> Lexicon:
    return open_model(find_released_models()[model_name]).lexicon


def _is_model_language(words: list[str], model_name: str) -> bool:
    coverage = _compute_coverage(words, _load_form_hashes(model_name))
    if not _resembles_lexicon(words, model_name, coverage):
        return False
    if (
        len(_filter_long_words(words)) < MIN_WORDS_FOR_COVERAGE
        or coverage >= MAX_RELATED_LANGUAGE_COVERAGE
    ):
        return True
    margin = max(MIN_EVIDENCE_MARGIN, EVIDENCE_MARGIN * sqrt(len(words)))
    lexicon = _load_lexicon(model_name)
    counts = lexicon.form_counts[lexicon.tables.forms.find_ids(words)]
    return compute_language_evidence(words, counts / lexicon.form_counts.sum()) > -margin


def _resembles_lexicon(words: list[str], model_name: str, coverage: float) -> bool:
    long_word_count = len(_filter_long_words(words))
    if coverage >= CONCLUSIVE_COVERAGE or not long_word_count:
        return True
    if model_name != DEFAULT_MODEL:
        min_coverage = MIN_COVERAGE
    elif long_word_count >= MIN_WORDS_FOR_COVERAGE:
        min_coverage = MIN_DEFAULT_MODEL_COVERAGE
    else:
        min_coverage = 0
    if coverage < min_coverage:
        return False
    max_excess = MAX_EXCESS_CROSS_ENTROPY + SAMPLING_MARGIN / sqrt(sum(map(len, words)))
    lexicon_forms = _load_lexicon(model_name).forms
    return _compute_excess_cross_entropy(words[:SAMPLE_TOKEN_COUNT], lexicon_forms) < max_excess


def _normalize_words(tokens: Iterable[str]) -> list[str]:
    return [normalize_typography(token).lower() for token in tokens if has_letter(token)]


def _filter_long_words(words: list[str]) -> list[str]:
    return [word for word in words if len(word) >= MIN_WORD_LENGTH]


def _compute_coverage(words: list[str], form_hashes: Indices) -> float:
    hashes = hash_forms(_filter_long_words(words))
    is_known = form_hashes.searchsorted(hashes, "right") > form_hashes.searchsorted(hashes)
    return int(is_known.sum()) / max(len(hashes), 1)


def _compute_excess_cross_entropy(words: list[str], lexicon_forms: Collection[str]) -> float:
    """Return the cross-entropy of `words` minus that of the lexicon, in nats per character.

    Both are measured with a character trigram model of a sample of `lexicon_forms`.
    """
    sampled_forms = list(lexicon_forms)[:: 1 + len(lexicon_forms) // _LEXICON_SAMPLE_SIZE]
    trigram_counts = _count_trigrams(sampled_forms)
    history_counts, bigram_counts, unigram_counts = Counter[str](), Counter[str](), Counter[str]()
    for trigram, count in trigram_counts.items():
        history_counts[trigram[:2]] += count
        bigram_counts[trigram[1:]] += count
        unigram_counts[trigram[1]] += count

    def estimate_probability(trigram: str) -> float:
        smoothed_bigram_count = bigram_counts[trigram[1:]] + 1 / _ALPHABET_SIZE
        bigram_probability = smoothed_bigram_count / (unigram_counts[trigram[1]] + 1)
        smoothed_count = trigram_counts[trigram] + _BIGRAM_PRIOR_WEIGHT * bigram_probability
        return smoothed_count / (history_counts[trigram[:2]] + _BIGRAM_PRIOR_WEIGHT)

    def compute_cross_entropy(counts: Counter[str]) -> float:
        log_likelihood = sum(
            count * log(estimate_probability(trigram)) for trigram, count in counts.items()
        )
        return -log_likelihood / max(counts.total(), 1)

    return compute_cross_entropy(_count_trigrams(words)) - compute_cross_entropy(trigram_counts)


def _count_trigrams(words: Iterable[str]) -> Counter[str]:
    padded_words = (f"  {word} " for word in words)
    return Counter([word[i : i + 3] for word in padded_words for i in range(len(word) - 2)])
