"""Analyse modern Finnish with Voikko, in the lemma conventions of the old-Finnish gold standard."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ....errors import MouvanceError, import_extra
from .participles import AnalyseWord, Analysis, find_derived_verb

# Maps the values of Voikko's attributes to the tags that the respelling rules require.
TAGS_BY_ATTRIBUTE_VALUE = {
    "past_imperfective": "past",
    "conditional": "conditional",
    "imperative": "imperative",
    "past_active": "participle",
    "present_passive": "passive",
    "4": "passive",
    "sisaolento": "inessive",
    "sisatulento": "illative",
    "ulkotulento": "allative",
    "osanto": "partitive apocope",
    "omanto": "genitive",
    "nimento": "nominative",
    "nimisana": "noun",
    "teonsana": "verb",
    **dict.fromkeys(("sisaeronto", "ulkoolento", "ulkoeronto", "vajanto", "olento"), "apocope"),
}
NAME_CLASSES = {"etunimi", "sukunimi", "paikannimi", "nimi", "lyhenne"}
NOMINAL_CLASSES = {"nimisana", "laatusana", "nimisana_laatusana", "lukusana", *NAME_CLASSES}
RARE_CASES = ("keinonto", "seuranto")  # The instructive and the comitative.
INFLECTION_ATTRIBUTES = ("MOOD", "PARTICIPLE", "SIJAMUOTO", "PERSON", "NUMBER", "TENSE")
CLITIC_ATTRIBUTES = ("POSSESSIVE", "FOCUS", "KYSYMYSLIITE")
COMPOUND_BOUNDARY = "[Bh]"  # In Voikko's FSTOUTPUT.
VERB_CLASS = "[Lt]"  # In Voikko's FSTOUTPUT.
# Nouns that look like inflectional endings, and so give false compounds such as ihmis|sää.
FALSE_COMPOUND_HEADS = ("sää", "nenä", "setä", "sika", "saha", "tunne")
MODERN_LEMMAS = {"peljätä": "pelätä", "hyljätä": "hylätä", "peljästyä": "pelästyä"}
NAME_TAGS = frozenset({"name", "apocope"})

NAME_WEIGHT = 0.2
PARTICLE_VERB_WEIGHT = 0.5
PENALTY_FACTOR = 0.2  # A reading's weight is multiplied by this for each penalty point.
MIN_PARADIGM_SIZE = 12  # The number of readings that a lemma needs to serve as a template.
ANALOGY_SUFFIX_LENGTHS = (5, 4, 3, 2)

PARTICLES = (
    "ylös",
    "ulos",
    "pois",
    "ylen",
    "ylön",
    "sisälle",
    "edes",
    "alas",
    "päälle",
    "ympäri",
    "läpi",
    "ylitse",
    "kokoon",
    "perään",
    "vastaan",
    "tykö",
)
_PARTICLE_PATTERN = re.compile("|".join(PARTICLES))
_CASE_ENDING_PATTERN = re.compile(
    r"(?<=...)(lle|l[lt][aä]|s[st][aä]|ksi|(?<=[aeiou])n|(?<=i)[aä])$"
)


class Reading(NamedTuple):
    """One morphological analysis of a word."""

    form: str  # In modern spelling; empty if that is unknown.
    lemma: str
    inflection: str = ""  # Equal for words that occur in the same syntactic positions.
    tags: frozenset[str] = frozenset()
    weight: float = 1.0  # From `Analyser`, 1 for a regular analysis and less for an unlikely one.


NO_READING = Reading("", "")


class Analyser:
    """Voikko, with a cache to which words that Voikko lacks can be added."""

    def __init__(self) -> None:
        try:
            self._voikko = import_extra("libvoikko", "old-finnish").Voikko("fi")
        except MouvanceError:
            raise
        except Exception as error:
            raise MouvanceError(
                "cannot load Voikko for Finnish: install the packages libvoikko and voikko-fi"
            ) from error
        self._readings_by_form: dict[str, list[Reading]] = {}

    def analyse_form(self, form: str) -> list[Reading]:
        """Return the readings of a lowercase `form`, one for each lemma and inflection."""
        if form not in self._readings_by_form:
            analyse_word = self._voikko.analyze
            converted = (_convert_analysis(form, item, analyse_word) for item in analyse_word(form))
            readings = sorted(filter(None, converted), key=lambda reading: reading.weight)
            if not readings:
                return self._analyse_particle_verb(form)
            # Of the readings with the same key, the last one has the highest weight.
            best_readings = {(reading.lemma, reading.inflection): reading for reading in readings}
            self._readings_by_form[form] = list(best_readings.values())
        return self._readings_by_form[form]

    def add_names(self, names: set[str]) -> list[str]:
        """Add the `names` that have no regular analysis, and return the forms that were added.

        Each name is added in its most frequent cases. Its reading replaces those of Voikko's
        readings that have no higher weight.
        """
        lemmas_by_form = {}
        for name in sorted(names):
            if not any(reading.weight == 1 for reading in self.analyse_form(name)):
                lemmas_by_form[name] = infer_nominative(name, names)
        for lemma in sorted(set(lemmas_by_form.values())):
            stem = re.sub("(?<=[^aeiou])$", "i", re.sub("(?<=[aeou])s$", "kse", lemma))
            lemmas_by_form.setdefault(lemma, lemma)
            for ending in ("n", f"{stem[-1]}n", "lle", "ssa", "sta"):
                lemmas_by_form.setdefault(stem + ending, lemma)
        for form, lemma in lemmas_by_form.items():
            self._readings_by_form[form] = [
                Reading(form, lemma, "name", NAME_TAGS, NAME_WEIGHT),
                *(reading for reading in self.analyse_form(form) if reading.weight > NAME_WEIGHT),
            ]
        return list(lemmas_by_form)

    def add_by_analogy(self, lemmas: Iterable[str], known_forms: Iterable[str]) -> list[str]:
        """Add a paradigm for each of the `lemmas` that Voikko lacks, and return the added forms.

        The template for a paradigm is the lemma of `known_forms` with the longest common suffix.
        """
        paradigms: dict[str, list[Reading]] = defaultdict(list)
        for form in known_forms:
            for reading in self.analyse_form(form):
                if reading.weight == 1:
                    paradigms[reading.lemma].append(reading)
        templates: dict[tuple[str, bool], str] = {}  # The largest paradigm for each suffix key.
        for template in sorted(paradigms, key=lambda lemma: len(paradigms[lemma])):
            if len(paradigms[template]) >= MIN_PARADIGM_SIZE:
                templates |= dict.fromkeys(list_suffix_keys(template), template)
        added_forms = []
        for lemma in lemmas:
            key = next((key for key in list_suffix_keys(lemma) if key in templates), None)
            if not key or any(reading.lemma == lemma for reading in self.analyse_form(lemma)):
                continue
            template, (suffix, _) = templates[key], key
            template_stem, stem = template.removesuffix(suffix), lemma.removesuffix(suffix)
            for reading in paradigms[template]:
                if reading.form.startswith(template_stem):
                    form = stem + reading.form.removeprefix(template_stem)
                    new_reading = reading._replace(form=form, lemma=lemma)
                    self._readings_by_form[form] = [*self.analyse_form(form), new_reading]
                    added_forms.append(form)
        return added_forms

    def _analyse_particle_verb(self, form: str) -> list[Reading]:
        """Analyse a verb with a particle as its prefix, as in old Finnish poisottaa, edestuoda."""
        if not (particle := _PARTICLE_PATTERN.match(form)):
            return []
        return [
            reading._replace(
                form=form, lemma=particle[0] + reading.lemma, weight=PARTICLE_VERB_WEIGHT
            )
            for reading in self.analyse_form(form[particle.end() :])
            if reading.weight == 1
            and ("verb" in reading.tags or reading.lemma.endswith(("a", "ä", "minen")))
        ]


def infer_nominative(name: str, names: Collection[str]) -> str:
    """Return the nominative of an inflected `name`.

    A stem that occurs in `names` is preferred. Otherwise a case ending is removed, unless it could
    be part of the nominative.
    """
    if demonym := re.match(r"(.{3,}l[aä]i)(nen|s)", name):
        return f"{demonym[1]}nen"
    stem = _CASE_ENDING_PATTERN.sub("", name)
    if stem == name:
        return name
    s_stem = re.sub("kse$", "s", stem)
    short_vowel_stem = re.sub(r"([aeiou])\1$", r"\1", stem)
    consonant_stem = re.sub(r"(?<=..[^aeiou])i$", "", short_vowel_stem)
    candidates = [s_stem, consonant_stem]
    if short_vowel_stem != stem:
        candidates += f"{short_vowel_stem}s", short_vowel_stem
    for candidate in candidates:
        if candidate in names and candidate != stem:
            return candidate
    if stem in names:
        return stem
    may_be_nominative = name.endswith(("on", "ia")) or (
        name.endswith(("an", "en")) and not stem.endswith(("ia", "kse", "aa"))
    )
    if may_be_nominative:
        return name
    return s_stem if stem.endswith("kse") else consonant_stem


def list_suffix_keys(lemma: str) -> list[tuple[str, bool]]:
    """Return the suffixes of `lemma`, longest first, each with whether `lemma` has back vowels."""
    has_back_vowel = any(vowel in lemma for vowel in "aou")
    return [
        (lemma[-length:], has_back_vowel)
        for length in ANALOGY_SUFFIX_LENGTHS
        if length < len(lemma)
    ]


def _convert_analysis(form: str, analysis: Analysis, analyse_word: AnalyseWord) -> Reading | None:
    """Return a Voikko analysis of `form` as a reading, or None if it has no usable lemma."""
    lemma = _extract_lemma(form, analysis, analyse_word)
    normalized_lemma = MODERN_LEMMAS.get(lemma, lemma).replace("-", "")
    if not normalized_lemma.isalpha():
        return None
    tags = _extract_tags(form, lemma, analysis)
    weight = PENALTY_FACTOR ** _count_penalty_points(lemma, analysis)
    return Reading(form, normalized_lemma, _format_inflection(analysis), tags, weight)


def _extract_lemma(form: str, analysis: Analysis, analyse_word: AnalyseWord) -> str:
    """Return the lemma in the gold standard's conventions, or "" if it cannot be determined.

    A participle has its verb as lemma. Nouns in -minen and adverbs in -sti are their own lemmas.
    """
    lemma, fst_output = analysis.get("BASEFORM", "").lower(), analysis.get("FSTOUTPUT", "")
    action_noun = re.match(r"(.{3,}mi)(nen|s[eit])", form)
    is_deverbal = VERB_CLASS in fst_output and "SIJAMUOTO" in analysis  # Unlike eläimistä.
    if action_noun and is_deverbal and not lemma.startswith(action_noun[1]):
        return f"{action_noun[1]}nen"
    if analysis.get("PARTICIPLE", "negation") != "negation" and not lemma.endswith("inen"):
        verb = re.match(r"\[Lt\](?:\[\w+\])*?\[Xp\]([\w=]+)", fst_output)
        if not verb or COMPOUND_BOUNDARY in fst_output:
            return ""
        return find_derived_verb(lemma, verb[1].replace("=", ""), analyse_word)
    if analysis.get("SIJAMUOTO") == "kerrontosti":
        return re.sub(r"(.*sti).*", r"\1", form)
    return lemma


def _extract_tags(form: str, lemma: str, analysis: Analysis) -> frozenset[str]:
    tags = {
        tag for value in analysis.values() for tag in TAGS_BY_ATTRIBUTE_VALUE.get(value, "").split()
    }
    if "POSSESSIVE" in analysis:
        tags.add("possessive")
    if analysis.get("PERSON") == "3" and analysis.get("TENSE") == "present_simple":
        tags.add("third person")
    if lemma.endswith(("s", "e", "t")):
        tags.add("long stem")
    if lemma.count("k") > form.count("k"):
        tags.add("weak k")
    return frozenset(tags)


def _format_inflection(analysis: Analysis) -> str:
    word_class = analysis.get("CLASS", "")
    parts = [
        "nominal" if word_class in NOMINAL_CLASSES else word_class,
        *map(analysis.get, INFLECTION_ATTRIBUTES),
        *(attribute for attribute in CLITIC_ATTRIBUTES if attribute in analysis),
    ]
    return " ".join(filter(None, parts))


def _count_penalty_points(lemma: str, analysis: Analysis) -> int:
    """Count the unlikely properties of an analysis. Voikko overgenerates names and compounds."""
    word_class = analysis.get("CLASS", "")
    boundary_count = analysis.get("FSTOUTPUT", "").count(COMPOUND_BOUNDARY)
    points = boundary_count
    if analysis.get("SIJAMUOTO") in RARE_CASES and word_class != "teonsana":
        points += 1
    if analysis.get("COMPARISON") == "superlative":
        points += 1
    if word_class in NAME_CLASSES:
        points += 2
    if boundary_count and lemma.endswith(FALSE_COMPOUND_HEADS):
        points += 2
    return points
