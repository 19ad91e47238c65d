"""The features that get an embedding in the tagger, and the classes of its heads."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, islice

from ...data.sentences import LEMMA, Sentence, iterate_annotated_tokens, list_annotated_layers
from ...models.lemmatizer.tagger.features import (
    CAPITAL,
    FOLDED_WORD_PREFIX,
    OTHER_CLASS,
    RULE,
    TAG_LAYERS,
    WORD_PREFIX,
    derive_lemma_labels,
    extract_features,
)

MAX_FEATURE_COUNT = 40_000
WHOLE_WORD_PREFIXES = WORD_PREFIX, FOLDED_WORD_PREFIX
MAX_LEMMA_CLASS_COUNT, MIN_LEMMA_COUNT = 1000, 5  # Except for the lemmas of homographs.
MAX_RULE_CLASS_COUNT, MIN_RULE_COUNT = 400, 3  # In distinct forms.
MAX_HOMOGRAPH_COUNT, MIN_HOMOGRAPH_LEMMA_COUNT = 400, 2


def count_features(sentences: Sequence[Sentence]) -> dict[str, int]:
    """Count the features that get an embedding: those of several words, and repeated words."""
    word_counts = Counter(chain.from_iterable(sentence.forms for sentence in sentences))
    token_counts: Counter[str] = Counter()
    type_counts: Counter[str] = Counter()
    for features, count in zip(
        extract_features(list(word_counts)), word_counts.values(), strict=True
    ):
        type_counts.update(features)
        for feature in features:
            token_counts[feature] += count
    selected_features = (
        (feature, count)
        for feature, count in token_counts.most_common()
        if type_counts[feature] > 1 or (count > 1 and feature.startswith(WHOLE_WORD_PREFIXES))
    )
    return dict(islice(selected_features, MAX_FEATURE_COUNT))


def find_homographs(sentences: Sequence[Sentence]) -> dict[str, list[str]]:
    """Return the lowercase forms that most often have a minority lemma, with their lemmas."""
    pairs = ((form.lower(), lemma.lower()) for form, lemma in iterate_annotated_tokens(sentences))
    lemmas_by_form: dict[str, list[str]] = {}
    error_counts: Counter[str] = Counter()
    for (form, lemma), count in Counter(pairs).most_common():
        if count >= MIN_HOMOGRAPH_LEMMA_COUNT:
            if form in lemmas_by_form:
                error_counts[form] += count
            lemmas_by_form.setdefault(form, []).append(lemma)
    return {form: lemmas_by_form[form] for form, _ in error_counts.most_common(MAX_HOMOGRAPH_COUNT)}


def collect_classes(
    sentences: Sequence[Sentence], homographs: Mapping[str, Sequence[str]]
) -> dict[str, list[str]]:
    """Return the classes of each head."""
    layers = [layer for layer in TAG_LAYERS if layer in list_annotated_layers(sentences)]
    classes = {
        layer: sorted({tag for _, tag in iterate_annotated_tokens(sentences, layer)})
        for layer in layers
    }
    lemma_counts: Counter[str] = Counter()
    rule_counts: Counter[str] = Counter()
    for (form, lemma), count in Counter(iterate_annotated_tokens(sentences)).items():
        labels = derive_lemma_labels(form, lemma)
        lemma_counts[labels[LEMMA]] += count
        rule_counts[labels[RULE]] += 1  # By type: the rule of one form only repeats its lemma.
    lemmas = _list_frequent_labels(lemma_counts, MAX_LEMMA_CLASS_COUNT, MIN_LEMMA_COUNT)
    return classes | {
        LEMMA: list(dict.fromkeys([OTHER_CLASS, *lemmas, *chain(*homographs.values())])),
        RULE: [
            OTHER_CLASS,
            *_list_frequent_labels(rule_counts, MAX_RULE_CLASS_COUNT, MIN_RULE_COUNT),
        ],
        CAPITAL: ["False", "True"],
    }


def _list_frequent_labels(counts: Counter[str], max_label_count: int, min_count: int) -> list[str]:
    return [label for label, count in counts.most_common(max_label_count) if count >= min_count]
