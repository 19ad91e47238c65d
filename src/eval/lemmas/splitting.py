"""Score a model that is given the surface tokens, and must find their syntactic words itself."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Indel

from ...data.datasets.lemma_corpus import LemmaCorpus
from ...data.multiword_tokens import iterate_surface_tokens
from ...data.sentences import LEMMA, POS, Sentence
from ...models.lemmatizer.block_annotator import Annotation
from ...models.lemmatizer.lemmatizer import Lemmatizer
from ...models.lemmatizer.multiword.annotator import list_words

SPLITTING_COLUMN_TITLES = {
    "precision": "Split precision",
    "recall": "Split recall",
    "word_f1": "Words F1",
    f"{LEMMA}_f1": "Lemma F1",
    f"{POS}_f1": "Part of speech F1",
    f"part_{LEMMA}": "Part lemmas",
    f"part_{POS}": "Part tags",
}
SPLITTING_NOTE = (
    "The model reads the tokens as they are written. A split is correct if all its words are, "
    "ignoring case. F1 is over all syntactic words, aligned as in UD's scorer. Parts are the gold "
    "words of multiword tokens, and their tags are parts of speech. "
    "A part that the model does not find is incorrect."
)


def score_splitting(
    model: Lemmatizer, sentences: Sequence[Sentence], corpus: LemmaCorpus
) -> dict[str, float | None]:
    """Return the measures of `SPLITTING_COLUMN_TITLES` in per cent, and the gold `tokens`."""
    layers = [LEMMA, *({POS} & {*model.layers} & {*sentences[0].layers})]
    tokens = [list(iterate_surface_tokens(sentence)) for sentence in sentences]
    annotations = model.annotate([token.form for token in items] for items in tokens)
    counts: Counter[str] = Counter()
    for sentence, *token_data in zip(sentences, tokens, annotations, strict=True):
        for (start, end, form, _), annotation in zip(*token_data, strict=True):
            gold_forms = [word.lower() for word in sentence.forms[start:end]]
            words = list_words(form, annotation)
            forms = [word.form.lower() for word in words]
            is_multiword = len(gold_forms) > 1
            counts["gold_tokens"] += is_multiword
            counts["predicted_tokens"] += len(forms) > 1
            counts["correct_tokens"] += is_multiword and forms == gold_forms
            counts["words"] += len(gold_forms) + len(forms)
            counts["parts"] += is_multiword * len(gold_forms)
            for gold_index, index in _align_words(gold_forms, forms):
                counts["word"] += 1
                for layer in layers:
                    gold_value = sentence.layers[layer][start + gold_index]
                    is_correct = _is_correct(corpus, words[index].annotation, layer, gold_value)
                    counts[layer] += is_correct
                    counts[f"part_{layer}"] += is_correct and is_multiword

    def compute_percentage(numerator: int, denominator: str) -> float | None:
        return 100 * numerator / counts[denominator] if counts[denominator] else None

    return {
        "tokens": counts["gold_tokens"],
        "precision": compute_percentage(counts["correct_tokens"], "predicted_tokens"),
        "recall": compute_percentage(counts["correct_tokens"], "gold_tokens"),
        **{f"{key}_f1": compute_percentage(2 * counts[key], "words") for key in ("word", *layers)},
        **{f"part_{key}": compute_percentage(counts[f"part_{key}"], "parts") for key in layers},
    }


def _align_words(gold_forms: Sequence[str], forms: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the index pairs of the longest common subsequence."""
    for block in Indel.editops(gold_forms, forms).as_matching_blocks():
        yield from ((block.a + offset, block.b + offset) for offset in range(block.size))


def _is_correct(corpus: LemmaCorpus, annotation: Annotation, layer: str, gold_value: str) -> bool:
    value = annotation.guesses[0].lemma if layer == LEMMA else annotation.layers[layer]
    normalize = corpus.normalize_value
    return not gold_value or normalize(value, layer) == normalize(gold_value, layer)
