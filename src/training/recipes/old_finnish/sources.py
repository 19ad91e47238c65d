"""Read the openly licensed texts and word lists that the Finnish recipes use."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ....data.datasets.downloads import fetch_dataset_files
from ....data.files import read_lines
from ....data.formats.conllu import read_conllu
from ....data.formats.xml import parse_xml
from ....data.sentences import Sentence
from ....data.tokens import has_letter, tokenize


class Quotation(NamedTuple):
    """A usage example in the Dictionary of Old Literary Finnish."""

    id: str
    forms: list[str]
    period: str
    headwords: dict[str, str]  # Maps a form to the headword of the entry that quotes it.


def read_headwords() -> set[str]:
    """Return the alphabetic entries of the Kotus word list of modern Finnish, in lowercase."""
    (path,) = fetch_dataset_files("kotus/*.xml")
    words = ((entry.text or "").lower() for entry in parse_xml(path).iter("s"))
    return {word for word in words if word.isalpha()}


def read_quotations() -> list[Quotation]:
    """Return the dictionary's distinct quotations, without its editors' additions."""
    quotations_by_text: dict[str, Quotation] = {}
    for path in fetch_dataset_files("old-finnish-dictionary/*.tsv"):
        header, *records = (line.split("\t") for line in read_lines(path))
        for cells in records:
            if len(cells) != len(header):
                continue
            row = dict(zip(header, cells, strict=True))
            text = re.sub(r"\[.*?\]|–", " ", row["example"])
            quotation = quotations_by_text.setdefault(
                text, Quotation(row["usage_id"], tokenize(text), row["date"], {})
            )
            target_words = list(filter(has_letter, tokenize(row["orth"])))
            if len(target_words) == 1:
                # The dictionary hyphenates compounds, but the gold standard does not.
                quotation.headwords[target_words[0]] = row["word"].replace("-", "").lower()
    return [quotation for quotation in quotations_by_text.values() if quotation.forms]


def count_poetry_words() -> Counter[str]:
    paths = fetch_dataset_files("kalevala/*.xml") + fetch_dataset_files("skvr/skvr_*.xml")
    elements = (element for path in paths for element in parse_xml(path).iter("TEXT"))
    return count_words("".join(map(str, element.itertext())) for element in elements)


def read_treebank_sentences() -> list[Sentence]:
    """Return the sentences of the modern Finnish treebanks, without their test files."""
    paths = fetch_dataset_files("ud/fi_*-dev.conllu")
    return [
        Sentence(sentence.forms, sentence.layers, path.stem)
        for path in paths
        for sentence in read_conllu(path)
    ]


def count_treebank_words() -> Counter[str]:
    return count_words(" ".join(sentence.forms) for sentence in read_treebank_sentences())


def count_words(texts: Iterable[str]) -> Counter[str]:
    """Count the alphabetic tokens of `texts`, in lowercase."""
    # Counting before tokenizing means that each distinct string is tokenized only once.
    string_counts = Counter(string for text in texts for string in text.lower().split())
    word_counts: Counter[str] = Counter()
    for string, count in string_counts.items():
        for word in [string] if string.isalpha() else filter(str.isalpha, tokenize(string)):
            word_counts[word] += count
    return word_counts


def merge_counts(*weighted_sources: tuple[Mapping[str, int], float]) -> dict[str, float]:
    """Return the weighted sum of word counts, given each source as `(counts, weight)`."""
    merged_counts: dict[str, float] = {}
    for counts, weight in weighted_sources:
        for word, count in counts.items():
            merged_counts[word] = merged_counts.get(word, 0) + weight * count
    return merged_counts
