"""The tagger's input features and its output heads."""

from collections.abc import Iterator, Sequence

from ....data.sentences import LEMMA, MSD, POS
from ..spelling import classify_case, derive_suffix_rule, fold_forms

TAG_LAYERS = (POS, MSD)
# Besides a head for each tag layer, the tagger has the heads LEMMA, RULE and CAPITAL.
RULE, CAPITAL = "rule", "capital"
OTHER_CLASS = ""  # Class 0 of LEMMA and RULE, for every label that has no class of its own.
WORD_PREFIX, FOLDED_WORD_PREFIX = "w", "f"

type Words = Sequence[str]


def extract_features(words: Words) -> Iterator[list[str]]:
    """Yield each word's features: the word, its case and its affixes, some with folded spelling.

    The first character of a feature identifies its template. Stored models contain these strings.
    """
    lowercase_words = [word.lower() for word in words]
    for word, lower, folded in zip(
        words, lowercase_words, fold_forms(lowercase_words), strict=True
    ):
        yield [
            *(WORD_PREFIX + lower, f"c{classify_case(word)}", FOLDED_WORD_PREFIX + folded),
            *(f"g{folded[-3:]}", f"h{folded[:4]}", f"i{folded[:6]}"),
            *(f"1{lower[-1:]}", f"2{lower[-2:]}", f"3{lower[-3:]}"),
            *(f"4{lower[-4:]}", f"5{lower[-5:]}", f"6{lower[-6:]}"),
            *(f"<{lower[:2]}", f"({folded[:3]}", f"[{folded[:5]}"),
            *(f"s{folded[:-1]}", f"t{folded[:-2]}", f"m{folded[-4:-1]}"),
        ]


def derive_lemma_labels(form: str, lemma: str) -> dict[str, str]:
    """Return the label of `lemma` for each of the heads LEMMA, RULE and CAPITAL."""
    lowercase_lemma = lemma.lower()
    return {
        LEMMA: lowercase_lemma,
        RULE: "|".join(derive_suffix_rule(form.lower(), lowercase_lemma)),
        CAPITAL: str(lemma != lowercase_lemma),
    }
