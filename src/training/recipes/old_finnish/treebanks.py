"""Convert the lemmas of the modern Finnish treebanks to the old-Finnish model's conventions."""

from ....data.sentences import Sentence
from .homographs import Homographs
from .modernizer import Modernizer
from .morphology import NO_READING, Reading


def label_treebank_sentence(
    sentence: Sentence, homographs: Homographs, modernizer: Modernizer
) -> list[Reading]:
    """Return the reading that the treebank's lemma selects for each token, or `NO_READING`.

    A token is unlabelled where the conventions differ: if its lemma is not among Voikko's, or if
    `homographs` or the word list has the form with other lemmas only.
    """
    readings = []
    for form, treebank_lemma in zip(sentence.forms, sentence.lemmas, strict=True):
        word, lemma = form.lower(), treebank_lemma.lower().replace("#", "").replace("-", "")
        listed_lemmas = homographs.get(word) or modernizer.word_list.get(word) or [lemma]
        matches = (
            reading
            for reading in modernizer.analyser.analyse_form(word)
            if reading.lemma == lemma and lemma in listed_lemmas
        )
        readings.append(max(matches, key=lambda reading: reading.weight, default=NO_READING))
    return readings
