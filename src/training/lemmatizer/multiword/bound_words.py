"""Finding the words that have only one analysis in multiword tokens, such as the enclitic `que`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from ....data.sentences import MSD, POS, Sentence
from ....models.lemmatizer.multiword.splitter import BoundAnalysis, format_bound_word

MIN_BOUND_WORD_COUNT = 5
MIN_BOUND_ANALYSIS_FRACTION = 0.98


def find_bound_analyses(
    sentences: Iterable[Sentence], normalize_token: Callable[[str], str]
) -> dict[str, BoundAnalysis]:
    """Return the `bound_analyses` of a splitter. Each has its most frequent features."""
    counts: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for sentence in sentences:
        for token in sentence.multiword_tokens:
            columns = sentence.lemmas, sentence.get_layer(POS), sentence.get_layer(MSD)
            for index in range(token.start, token.end):
                if sentence.lemmas[index]:
                    word = normalize_token(sentence.forms[index])
                    analysis = tuple(column[index] for column in columns)
                    counts[format_bound_word(word, index - token.start)][analysis] += 1
    analyses = {}
    for key, analysis_counts in counts.items():
        lemma, tag, features = analysis_counts.most_common(1)[0][0]
        count = sum(n for analysis, n in analysis_counts.items() if analysis[:2] == (lemma, tag))
        total_count = analysis_counts.total()
        if count >= max(MIN_BOUND_WORD_COUNT, MIN_BOUND_ANALYSIS_FRACTION * total_count):
            analyses[key] = lemma, tag, features, round(count / (total_count + 1), 3)
    return analyses
