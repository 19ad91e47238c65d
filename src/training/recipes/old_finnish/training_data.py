"""Generate the old-Finnish model's training data: labelled text, and respelled modern words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from random import Random

from ....console import track_progress
from ....data.datasets.lemma_corpus import Splits
from ....data.sentences import LEMMA, NORM, Sentence, iterate_annotated_tokens
from .common_words import drop_ambiguous_words
from .derivation import derive_words, sample_readings
from .foreign_words import generate_foreign_words, read_foreign_names, read_loanwords
from .homograph_examples import read_example_sentences, share_contexts
from .homographs import read_homographs
from .labelled_corpus import LabelledCorpus, LabelledText
from .morphology import NO_READING, Reading
from .orthography import AttestedSpellings, PeriodOrthography
from .passages import BIBLE, DICTIONARY

LEMMA_COUNT_ROUNDING_OFFSET = 0.2  # Makes an expected count above 0.3 round to 1.
RESPELLER_SAMPLE_SIZE = 50_000
RESPELLED_TEXT_FRACTION = 0.6
FOREIGN_WORDS_PER_RESPELLING = 0.06
QUOTATION_REPEAT_COUNT = 2  # Quotations have authentic spelling and corrected lemmas.


def add_training_data(splits: Splits, corpus: LabelledCorpus, respelling_count: int) -> None:
    """Add the running text of `corpus` and `respelling_count` synthetic words to `splits`."""
    rng, vocabulary = Random(0), corpus.vocabulary
    splits.train = drop_ambiguous_words(splits.train, read_homographs())
    spellings_by_period = _add_quotations(splits, corpus)
    orthographies = [
        PeriodOrthography(spellings, sample_readings(vocabulary, RESPELLER_SAMPLE_SIZE, rng), rng)
        for spellings in track_progress(spellings_by_period.values(), "Fitting the spellings")
    ]
    _add_respelled_texts(splits, corpus.verses, BIBLE, orthographies, rng)
    _add_respelled_texts(splits, corpus.treebank_sentences, "treebanks", orthographies, rng)
    splits.train += read_example_sentences()
    splits.train += list(share_contexts(splits.train, read_homographs(), rng))
    for orthography in track_progress(orthographies, "Respelling"):
        readings = sample_readings(vocabulary, respelling_count // len(orthographies), rng)
        readings = list(derive_words(readings, rng))
        forms = [orthography.respell_word(reading.form, reading.tags) for reading in readings]
        splits.synthetic.append(_build_sentence(forms, readings, "respellings"))
    _add_foreign_words(splits, round(FOREIGN_WORDS_PER_RESPELLING * respelling_count), rng)
    splits.lemma_counts = _count_lemmas(vocabulary, corpus.headwords)


def _add_quotations(splits: Splits, corpus: LabelledCorpus) -> dict[str, AttestedSpellings]:
    """Divide the quotations between train and dev. Return the spellings in train, by period."""
    spellings_by_period: dict[str, AttestedSpellings] = defaultdict(lambda: defaultdict(list))
    for text, period in zip(corpus.quotations, corpus.quotation_periods, strict=True):
        forms, readings, split_name = text
        sentence = _build_sentence(forms, readings, DICTIONARY)
        if split_name == "dev":
            splits.dev.append(sentence)
        elif split_name == "train":
            splits.train += [sentence] * QUOTATION_REPEAT_COUNT
            spellings = spellings_by_period[period]
            for form, reading in zip(forms, readings, strict=True):
                spellings[reading.form, reading.lemma].append(form.lower())
    return spellings_by_period


def _add_respelled_texts(
    splits: Splits,
    texts: Sequence[LabelledText],
    document: str,
    orthographies: Sequence[PeriodOrthography],
    rng: Random,
) -> None:
    """Divide `texts` between train and dev, some of them respelled in a random orthography.

    In dev, only the homographs keep their lemmas, because generated spellings would distort the
    confidence of other words.
    """
    respelling_cache: dict[str, str] = {}
    homographs = read_homographs()
    for forms, readings, split_name in texts:
        spellings = forms
        if rng.random() < RESPELLED_TEXT_FRACTION:
            orthography = rng.choice(orthographies)
            spellings = [
                orthography.respell_token(form, reading, respelling_cache)
                for form, reading in zip(forms, readings, strict=True)
            ]
        if split_name == "train":
            splits.train.append(_build_sentence(spellings, readings, document))
        elif split_name == "dev":
            homograph_readings = [
                reading if form.lower() in homographs else NO_READING
                for form, reading in zip(forms, readings, strict=True)
            ]
            splits.dev.append(_build_sentence(spellings, homograph_readings, document))


def _add_foreign_words(splits: Splits, count: int, rng: Random) -> None:
    """Add synthetic names and loanwords, except those that look like a word of the running text."""
    known_forms = {form.lower() for form, _ in iterate_annotated_tokens(splits.train)}
    pairs = [pair for pair in generate_foreign_words(count, rng) if pair[0] not in known_forms]
    forms, readings = [form for form, _ in pairs], [reading for _, reading in pairs]
    splits.synthetic.append(_build_sentence(forms, readings, "foreign words"))


def _build_sentence(forms: Sequence[str], readings: Sequence[Reading], document: str) -> Sentence:
    lemmas = tuple(reading.lemma for reading in readings)
    modern_forms = tuple(reading.form.replace("-", "") for reading in readings)
    return Sentence(tuple(forms), {LEMMA: lemmas, NORM: modern_forms}, document)


def _count_lemmas(vocabulary: Iterable[Reading], headwords: set[str]) -> dict[str, int]:
    foreign_lemmas = [*read_foreign_names(), *(word.lemma for word in read_loanwords())]
    counts = Counter(dict.fromkeys([*sorted(headwords), *foreign_lemmas], 1))
    for reading in vocabulary:
        counts[reading.lemma] += round(reading.weight + LEMMA_COUNT_ROUNDING_OFFSET)
    return {lemma: count for lemma, count in counts.items() if count > 0}
