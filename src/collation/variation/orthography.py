"""The spelling differences that need no evidence from the tradition, in the Latin script.

They are the letters that are only shapes of one another, and the conventions of medieval Latin.
Voicing, doubled letters and accents are not among them, because they distinguish words: gold and
cold, god and good, schon and schön.
"""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ...kernels.arrays import Indices

# A text is Latin if this fraction of its words match `_LATIN_FUNCTION_WORD`.
MIN_LATIN_FRACTION = 0.03

_LATIN_FUNCTION_WORD = re.compile(
    "ab|ad|atque|autem|cum|enim|eius|erat|esse|etiam|ex|ha?ec|hoc|nec|quae|quam|quia|quod|sed|"
    "sicut|sunt|[uv]el|ut"
)
# The ligatures æ and œ are treated as e with a diacritic.
_EQUIVALENT_LETTERS = str.maketrans(
    dict(zip("jyıvkð", "iiiucþ", strict=True)) | {"æ": "e\u0363", "œ": "e\u0366"}
)
_COMMON_CHANGES = [
    (re.compile("q(?!ui)"), "c"),  # qui and cui are different words.
    (re.compile("(?<=[^sx\n])t(?=i[aeou])"), "c"),  # gratia and gracia.
    (re.compile("^uu", re.MULTILINE), "w"),
]
_LATIN_CHANGES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
        ("[\u0300-\u0302\u0304\u0306\u0308\u0328\u0363\u0366]", ""),  # Accents, ę, æ, œ.
        ("[ao]e", "e"),
        ("ph", "f"),
        ("(?<=[mn]i)ch(?=i)|(?<=.)h", ""),  # michi, nichil, charitas.
        ("m(?=[bcdfpt])", "n"),  # impius and inpius, numquam and nunquam.
        ("mpn|npn", "mn"),  # dampnum.
        ("^ad(?=([cfglnprst]))", r"a\1"),  # adferre and afferre.
        ("^(i|co)n(?=([lmr]))", r"\1\2"),  # inlustris and illustris.
        ("xs", "x"),
        ("^(se|apu|capu|hau|uelu|illu|istu|aliu)t$", r"\1d"),
    ]
]


def is_latin(forms: Sequence[str], form_counts: Indices) -> bool:
    """Return whether the text with `form_counts` occurrences of `forms` is in Latin."""
    function_word_mask = np.array(list(map(_LATIN_FUNCTION_WORD.fullmatch, forms)), bool)
    return bool(form_counts[function_word_mask].sum() > MIN_LATIN_FRACTION * form_counts.sum())


def normalize_orthography(forms: Sequence[str], is_latin_text: bool) -> list[str]:
    """Return each form in NFD, with one spelling for what needs no evidence to be spelling."""
    text = "\n".join([form.replace("\n", " ") for form in forms])
    text = unicodedata.normalize("NFD", text).translate(_EQUIVALENT_LETTERS)
    for pattern, replacement in (_LATIN_CHANGES if is_latin_text else []) + _COMMON_CHANGES:
        text = pattern.sub(replacement, text)
    return text.split("\n")[: len(forms)]
