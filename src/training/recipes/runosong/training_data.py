"""Generate the runosong model's training data from the automatically lemmatized SKVR corpus."""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from itertools import starmap
from pathlib import Path
from random import Random

from ....data.datasets.lemma_corpus import Splits
from ....data.documents import Poem
from ....data.files import read_lines
from ....data.sentences import LEMMA, Sentence, iterate_annotated_tokens, iterate_tokens
from ....data.tokens import has_letter
from ....errors import MouvanceError
from ..old_finnish import bibles, sources
from .homographs import (
    DEVELOPMENT,
    SPLIT_NAMES,
    TEST,
    list_word_lemmas,
    read_labels,
    read_treebank_examples,
)
from .labelling import analyse_words, strip_phonetic_marks
from .verse_labeller import VerseLabeller
from .verses import Verse, VerseId, iterate_verse_texts

# The weight of one occurrence in each source, as evidence that a word is standard Finnish.
TREEBANK_WEIGHT, BIBLE_WEIGHT, HEADWORD_WEIGHT, POETRY_WEIGHT = 1, 0.3, 0.5, 0.1
# A verse is redundant once each of its form-lemma pairs occurs this often in the training split.
SUFFICIENT_PAIR_COUNT = 2
# Each of its labelled homographs must also occur this often in verses of the same cluster.
SUFFICIENT_CONTEXT_COUNT = 3
# This fraction of the redundant verses is kept, to preserve the proportions of frequent words.
REDUNDANT_VERSE_FRACTION = 0.06
MIN_LEXICON_COUNT = 3
# This fraction of the verses is written without capitals, punctuation and phonetic marks.
CLEANED_VERSE_FRACTION = 0.3


def build_splits(poems: Sequence[Poem], cluster_ids: Sequence[int]) -> Splits:
    """Return the training and development splits for `poems`.

    `cluster_ids` has one id for each verse of `poems`, and equivalent verses have the same id.
    """
    rng, headwords = Random(0), sources.read_headwords()
    verses = list(starmap(Verse.from_text, iterate_verse_texts(poems)))
    word_counts = Counter(word for verse in verses for word in verse.words)
    priors = analyse_words(word_counts, _count_standard_words(word_counts, headwords), headwords)
    labels = {split_name: read_labels(split_name) for split_name in SPLIT_NAMES}
    labeller = VerseLabeller(verses, cluster_ids, priors, labels)

    splits, dev_lemmas = Splits([], [], []), dict(_read_dev_lemmas())
    sampler = VerseSampler(labeller.candidate_lemmas, rng)
    for index in rng.sample(range(len(verses)), len(verses)):
        verse, cluster_id = verses[index], cluster_ids[index]
        if verse.id in dev_lemmas:
            splits.dev.append(_build_dev_sentence(verse.id, verse.forms, dev_lemmas[verse.id]))
        elif verse_labels := labels[DEVELOPMENT].get(verse.id):
            splits.dev.append(verse.build_sentence(list_word_lemmas(verse, verse_labels)))
        elif verse.id not in labels[TEST]:
            if rng.random() < CLEANED_VERSE_FRACTION:
                verse = verse._replace(forms=verse.words)
            sentence = verse.build_sentence(labeller.label_words(verse, cluster_id))
            if sampler.accept_sentence(sentence, cluster_id):
                splits.train.append(sentence)
    splits.train += read_treebank_examples(labeller.candidate_lemmas)
    lemma_counts = Counter(dict.fromkeys(sorted(headwords), 1))
    lemma_counts.update(lemma for _, lemma in sampler.pair_counts)
    splits.lemma_counts = dict(lemma_counts)
    _move_rare_words(
        splits, lambda form: word_counts[strip_phonetic_marks(form)] < MIN_LEXICON_COUNT
    )
    return splits


class VerseSampler:
    """Omits most of the verses that add neither a form nor a context of a homograph."""

    def __init__(self, homographs: Container[str], rng: Random) -> None:
        self.homographs, self.rng = homographs, rng
        self.pair_counts: Counter[tuple[str, str]] = Counter()
        self.context_counts: Counter[tuple[int, str, str]] = Counter()

    def accept_sentence(self, sentence: Sentence, cluster_id: int) -> bool:
        """Return whether to train on `sentence`, and if so, count its words."""
        pairs = [(form.lower(), lemma) for form, lemma in iterate_annotated_tokens([sentence])]
        contexts = [
            (cluster_id, word, lemma)
            for form, lemma in pairs
            if (word := strip_phonetic_marks(form)) in self.homographs
        ]
        is_accepted = bool(pairs) and (
            self.rng.random() < REDUNDANT_VERSE_FRACTION
            or any(self.pair_counts[pair] < SUFFICIENT_PAIR_COUNT for pair in pairs)
            or any(self.context_counts[context] < SUFFICIENT_CONTEXT_COUNT for context in contexts)
        )
        if is_accepted:
            self.pair_counts.update(pairs)
            self.context_counts.update(contexts)
        return is_accepted


def _move_rare_words(splits: Splits, is_rare: Callable[[str], bool]) -> None:
    """Move the labels of rare forms from `splits.train` to `splits.synthetic`.

    Only the network learns from synthetic data, so the lexicon stays small and loads quickly.
    """
    rare_pairs = [
        (form, lemma) for form, lemma in iterate_annotated_tokens(splits.train) if is_rare(form)
    ]
    if rare_pairs:
        splits.synthetic.append(Sentence.from_pairs(rare_pairs))
    for index, verse in enumerate(splits.train):
        lemmas = tuple("" if is_rare(form) else lemma for form, lemma in iterate_tokens([verse]))
        splits.train[index] = Sentence(verse.forms, {LEMMA: lemmas}, verse.document)


def _count_standard_words(
    poetry_counts: Mapping[str, int], headwords: set[str]
) -> dict[str, float]:
    return sources.merge_counts(
        (sources.count_treebank_words(), TREEBANK_WEIGHT),
        (sources.count_words(bibles.read_bible_1938().values()), BIBLE_WEIGHT),
        (dict.fromkeys(sorted(headwords), 1), HEADWORD_WEIGHT),
        (poetry_counts, POETRY_WEIGHT),
    )


def _read_dev_lemmas() -> Iterator[tuple[VerseId, list[str]]]:
    for line in read_lines(Path(__file__).with_name("development.txt")):
        if not line.startswith("#"):
            poem_id, verse_number, *lemmas = line.split()
            yield (poem_id, int(verse_number)), lemmas


def _build_dev_sentence(
    verse_id: VerseId, forms: Sequence[str], word_lemmas: list[str]
) -> Sentence:
    """Return a labelled verse. `word_lemmas` has a lemma or `?` for each form with a letter."""
    poem_id, verse_number = verse_id
    word_count = sum(map(has_letter, forms))
    if word_count != len(word_lemmas):
        raise MouvanceError(
            f"verse {verse_number} of {poem_id} has {word_count} words, but development.txt has "
            f"{len(word_lemmas)} lemmas for it: the corpus differs from the one that was labelled"
        )
    lemma_iterator = iter(word_lemmas)
    lemmas = tuple(next(lemma_iterator).strip("?") if has_letter(form) else "" for form in forms)
    return Sentence(tuple(forms), {LEMMA: lemmas}, poem_id)
