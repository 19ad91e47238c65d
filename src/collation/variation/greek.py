"""Greek orthography: which differences between two forms are spelling.

Byzantine scribes confuse the letters that they pronounce alike (itacism), and are inconsistent in
accents, iota subscript, movable nu and elision. Some of these differences also distinguish real
words, such as ἡμῶν and ὑμῶν, or real inflections, such as ἔχομεν and ἔχωμεν. Such homophones are
substantive variants.

All functions take the forms of a `FormVocabulary`, which have no iota subscript and no final ς.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

MAX_SHORT_WORD_SYLLABLES = 3  # Longer words seldom sound alike by chance.

_CACHE_SIZE = 1 << 16
_GREEK_LETTER = re.compile("[ά-ώἀ-ῼ]")
_DIACRITIC = re.compile("[\u0300-\u036f]")
_ACUTE, _GRAVE, _CIRCUMFLEX = "\u0301", "\u0300", "\u0342"
_ACCENT = re.compile(f"[{_ACUTE}{_CIRCUMFLEX}]")
# Transcriptions sometimes have a Latin o for omicron.
_EQUIVALENT_CHARACTERS = str.maketrans(f"o{_GRAVE}", f"ο{_ACUTE}")
_SYLLABLE_NUCLEUS = re.compile(f"(?:[αεηουω]ι|[αεηο]υ|[αεηιουω]){_DIACRITIC.pattern}*")
_ADSCRIPT = re.compile("(?<=[ηω])ι")
_SOUND_CHANGES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        ("ου", "u"),
        ("(?<=[αεη])υ", "β"),
        ("αι", "ε"),
        ("[εου]ι|[ηυ]", "ι"),
        ("ω", "ο"),
        (r"([^αειοu])\1", r"\1"),
        ("(?<=γι)γ(?=ν)", ""),  # γίγνομαι and γιγνώσκω.
    ]
]
# The ν of ἐν, μέν, οὐδέν and μηδέν is not movable.
_MOVABLE_NU = re.compile("(?:(?<=[σξψ]ι)|(?<=εστι)|(?<=.ε)(?<!^με)(?<!ουδε|μηδε))ν$")
_EUPHONIC_FORMS = {
    "ουκ": "ου",
    "ουχ": "ου",
    "εξ": "εκ",
    "ουτωσ": "ουτω",
    "αχρισ": "αχρι",
    "μεχρισ": "μεχρι",
}
# No complete word ends in a consonant other than ν, ρ, σ, ξ or ψ.
_ELIDED_FORM = re.compile("[βγδζθκλμπτφχ]$|^(?:δι|παρ|αρ|ιν)$")
_ELIDABLE_VOWELS = "αειο"
_DEASPIRATION = str.maketrans("φθχ", "πτκ")


def _parse_groups(text: str) -> list[list[str]]:
    """Split `text` at commas into groups of strings in NFD, with the longest string first."""
    groups = unicodedata.normalize("NFD", text).split(",")
    return [sorted(group.split(), key=len, reverse=True) for group in groups]


# The members of a group sound alike, but are different inflections or belong to different words.
_ENDING_GROUPS = _parse_groups(
    "ομεν ωμεν, ομαι ωμαι, ομεθα ωμεθα, ονται ωνται, ον ων, οσ ωσ, ο ω, ει η οι, εισ ησ οισ, "
    "ισ εισ, ειν ην, αι ε, ειτε ητε, ειται ηται"
)
_STEM_GROUPS = _parse_groups(
    "ημ υμ, καιν κεν, εταιρ ετερ, λοιμ λιμ, χρηστ χριστ, κλησ κλισ, κτησ κτισ, τειχ τοιχ τυχ, "
    "φυλ φιλ, παιδ πεδ, καμηλ καμιλ, μελλ μελ, γενν γεν, αγενν αγεν, εγενν εγεν, γεγενν γεγεν, "
    "οιδ ειδ ηδ, ωδε οδε, λυπ λειπ λιπ, πειθ πυθ, χειρ χηρ χοιρ, πολλ πολ, ποι πι, ωρ ορ, "
    "ελαι ελε, πλει πλοι, θυρ θηρ, νωτ νοτ, φησ φυσ, ιππ ειπ"
)
_WORD_GROUPS = _parse_groups(
    "ετι ετη ετει, επι επει, εστι εστη, πασι παση, ηδη ιδη, ειδε ιδε, ητε ειτε, αρτι αρτοι, "
    "μελι μελη, δοτε δωτε, οικια οικεια, παιδια παιδεια, κυριον κηριον"
)
_ACCENT_GROUPS = _parse_groups(
    "ἐν ἕν, εἰσ εἷσ, ἡ ἤ, οὐ οὗ, ἦν ἥν, ὄν ὅν, ὤν ὧν, ἐξ ἕξ, αὐτή αὕτη, αὐταί αὗται, ἀλλά ἄλλα, "
    "ὄροσ ὅροσ, μένει μενεῖ, κρίνει κρινεῖ, ταῦτα ταὐτά"
)
# The rough breathing makes the pronoun reflexive.
_BREATHING_GROUPS = _parse_groups("αὐτ αὑτ")
# The present stems of common verbs, each with the aorist or future stem that sounds like it.
_ASPECT_STEMS = {"βαλλ": "βαλ", "λειπ": "λιπ", "στελλ": "στελ"}


class _GreekForm(NamedTuple):
    """A form at increasing levels of normalization.

    Attributes:
        accented: The form in NFD, with a grave accent written as an acute.
        letters: Without diacritics, and without an iota adscript after η or ω.
        base: `letters` without a movable final consonant.
    """

    accented: str
    letters: str
    base: str


def is_greek(form: str) -> bool:
    return bool(_GREEK_LETTER.search(form))


def has_adscript(form: str) -> bool:
    """Return whether `form` ends in ωι or ηι, which shows that its scribe writes iota adscript."""
    return _DIACRITIC.sub("", _parse_form(form).accented).endswith(("ωι", "ηι"))


def is_graphic_variant(form_a: str, form_b: str, allows_adscript: bool = False) -> bool:
    """Return whether two forms differ only in diacritics, adscript, a movable letter or elision.

    A final αι is also a plural ending, so it equals a final α only with `allows_adscript`.
    """
    a, b = sorted((_parse_form(form).base for form in (form_a, form_b)), key=len)
    if a == b or (allows_adscript and a.endswith("α") and b == f"{a}ι"):
        return True
    if not _ELIDED_FORM.search(a):
        return False
    stem = b[:-1] if len(b) > len(a) and b[-1] in _ELIDABLE_VOWELS else b
    return a[:-1] + a[-1:].translate(_DEASPIRATION) == (
        stem[:-1] + stem[-1:].translate(_DEASPIRATION)
    )


def are_homophones(form_a: str, form_b: str) -> bool:
    """Return whether two forms have the same Byzantine pronunciation, apart from a movable nu."""
    a, b = _parse_form(form_a), _parse_form(form_b)
    # With different endings, as in φύσιν and φύσει, the ν is not movable.
    texts = (a.base, b.base) if a.base[-2:] == b.base[-2:] else (a.letters, b.letters)
    return _transcribe_sounds(texts[0]) == _transcribe_sounds(texts[1])


def are_distinct_words(form_a: str, form_b: str) -> bool:
    """Return whether two forms sound alike, but are known to be different words or inflections."""
    a, b = _parse_form(form_a), _parse_form(form_b)
    if a.base == b.base:
        return _has_contrast(_ACCENT_GROUPS, a.accented.__eq__, b.accented.__eq__) or _has_contrast(
            _BREATHING_GROUPS, a.accented.startswith, b.accented.startswith
        )
    if not are_homophones(form_a, form_b):
        return False
    return (
        len(_SYLLABLE_NUCLEUS.findall(a.accented)) == 1  # Most monosyllables are words.
        or _has_other_accent(a.accented, b.accented)
        or _has_contrast(_WORD_GROUPS, a.base.__eq__, b.base.__eq__)
        or _has_contrast(_STEM_GROUPS, a.letters.startswith, b.letters.startswith)
        or any(a.base.replace(*stems) == b.base.replace(*stems) for stems in _ASPECT_STEMS.items())
        or (
            _has_contrast(_ENDING_GROUPS, a.letters.endswith, b.letters.endswith)
            and _has_valid_accent(a.accented)
            and _has_valid_accent(b.accented)
        )
    )


@lru_cache(_CACHE_SIZE)
def _parse_form(form: str) -> _GreekForm:
    accented = unicodedata.normalize("NFD", form).translate(_EQUIVALENT_CHARACTERS)
    letters = _ADSCRIPT.sub("", _DIACRITIC.sub("", accented))
    return _GreekForm(
        accented, letters, _EUPHONIC_FORMS.get(letters) or _MOVABLE_NU.sub("", letters)
    )


@lru_cache(_CACHE_SIZE)
def _transcribe_sounds(letters: str) -> str:
    for pattern, replacement in _SOUND_CHANGES:
        letters = pattern.sub(replacement, letters)
    return letters


def _has_contrast(
    groups: Sequence[list[str]], matches_a: Callable[[str], bool], matches_b: Callable[[str], bool]
) -> bool:
    """Return whether the two predicates first match different members of one of `groups`."""
    for group in groups:
        member_a, member_b = (
            next(filter(matches, group), "") for matches in (matches_a, matches_b)
        )
        if member_a and member_b and member_a != member_b:
            return True
    return False


def _has_other_accent(accented_a: str, accented_b: str) -> bool:
    """Return whether two short forms are accented on different syllables, like πόλει and πολύ."""
    accents_a, accents_b = (
        [bool(_ACCENT.search(nucleus)) for nucleus in _SYLLABLE_NUCLEUS.findall(accented)]
        for accented in (accented_a, accented_b)
    )
    if len(accents_a) > MAX_SHORT_WORD_SYLLABLES or not (any(accents_a) and any(accents_b)):
        return False
    return accents_a.index(True) != accents_b.index(True)


def _has_valid_accent(accented: str) -> bool:
    """Return whether the accent fits the last vowel, as in ἄνθρωπον but not in ἄνθρωπων."""
    *_, antepenult, penult, ultima = ["", "", "", *_SYLLABLE_NUCLEUS.findall(accented)]
    vowel = _DIACRITIC.sub("", ultima)
    if vowel in ("ε", "ο"):
        return _CIRCUMFLEX not in ultima
    is_long = vowel.startswith(("η", "ω", "ει")) or (vowel == "οι" and accented.endswith("σ"))
    return not (is_long and (_ACUTE in antepenult or _CIRCUMFLEX in penult))
