"""The rules that turn modern Finnish spelling into old spelling. Their probabilities are fitted."""

import re
from typing import NamedTuple

VOWEL, BACK_VOWEL, FRONT_VOWEL = "[aeiouyäö]", "[aou]", "[eiyäö]"


class Rule(NamedTuple):
    pattern: re.Pattern[str]
    replacements: tuple[str, ...]
    tag: str  # If not empty, the rule applies only to words whose reading has this tag.


def _compile_rule(pattern: str, *replacements: str, tag: str = "") -> Rule:
    return Rule(re.compile(pattern), replacements, tag)


# Endings, then sounds, then letters. Each rule is applied to the output of the preceding rules.
RULES = [
    _compile_rule(r"(?<=i)v[aä]t$", "t", tag="past"),  # sanoivat → sanoit
    _compile_rule(r"(?<=is)iv[aä]t$", "it", tag="conditional"),
    _compile_rule(r"(?<=is)i$", "", tag="conditional"),
    _compile_rule(r"(?<=.[aäeo])si(t?)$", r"isi\1", r"is\1", tag="past"),  # vastasi → vastais
    _compile_rule(
        rf"({VOWEL})\1$", r"\1pi", r"\1\1pi", r"\1\1p", tag="third person"
    ),  # sanoo → sanopi
    _compile_rule(r"(?<=[aou].)mme$|(?<=[aou])mme$", "mma", "m", "ma", tag="verb"),
    _compile_rule(r"mme$", "m", "mmä", "me", "n"),
    _compile_rule(r"(?<=[aou].)tte$|(?<=[aou])tte$", "tta", "t", tag="verb"),
    _compile_rule(r"([kg])(aa|ää)$", r"\1\2t", r"\1\2tte", tag="imperative"),
    _compile_rule(r"k(oo|öö)n$", "kan", "kän", "kohon", tag="imperative"),
    _compile_rule(r"(?<=[nls])eet$", "et", "ehet", tag="participle"),
    _compile_rule(r"(?<=[nls][uy])t$", "", tag="participle"),
    _compile_rule(r"(?<=[tl])(aa|ää|ii)n$", "an", "än", "ahan", "in", tag="passive"),
    _compile_rule(r"(?<=t)([aä])v[aä]$", r"\1m\1n", tag="passive"),  # annettava → annettaman
    _compile_rule(r"([aä])\1n$", r"\1ns", r"\1nsa", r"\1nsä", tag="possessive"),
    _compile_rule(r"(?<=e)en$", "ns", "nsa", "nsä", tag="possessive"),
    _compile_rule(r"ns[aä]$", "ns", "nsa", "nse", "n", tag="possessive"),
    _compile_rule(r"(?<=[sn])i$", "", tag="possessive"),
    _compile_rule(r"nne$", "n", "nna", "nnä", tag="possessive"),
    _compile_rule(r"ss([aä])", r"s\1", "s", "ss", tag="inessive"),
    _compile_rule(r"lle$", "llen", "ll", "l", "le", tag="allative"),
    _compile_rule(r"(?<=..)(st|ll|lt|tt|n)[aä]$", r"\1", tag="apocope"),
    _compile_rule(r"(?<=..)(ks|st)i$", r"\1"),
    _compile_rule(r"sti$", "sta", "stä"),
    _compile_rule(rf"(?<=..)({VOWEL})\1n$", r"\1h\1n", tag="illative"),
    _compile_rule(
        rf"({VOWEL})\1?seen$", r"\1sen", r"\1h\1n", r"\1h\1sen", r"\1\1sen", tag="illative"
    ),
    _compile_rule(
        rf"(?<=...)({VOWEL})\1(?=[nlst])", r"\1h\1", tag="long stem"
    ),  # taivaan → taivahan
    _compile_rule(r"(?<=..)([aä])\1$", r"\1t\1", tag="partitive"),
    _compile_rule(r"(?<=[eio])([aä])$", r"t\1", tag="partitive"),
    _compile_rule(r"([oöu])j([aä])$", r"\1it\1", r"\1i\2", tag="partitive"),
    _compile_rule(r"(?<=..)ien$", "ein", "ain", "äin", "itten", "iden", tag="genitive"),
    _compile_rule(r"([oöuy])jen$", r"\1in", r"\1itten", r"\1iden", "ain", tag="genitive"),
    _compile_rule(r"iden$", "itten", "in", "ten", "itte", tag="genitive"),
    _compile_rule(r"t([oö])n$", r"t\1in"),  # viaton → viatoin
    _compile_rule(r"t([oö])nt", r"t\1int"),
    _compile_rule(r"(?<=...)e$", "et", tag="nominative"),
    _compile_rule(r"kin$", "ki"),
    _compile_rule(r"k[oö]$", "kos", "kös"),
    _compile_rule(r"(?<=...)n$", ""),
    _compile_rule(rf"(?<=..[^aeiouyäö]){VOWEL}$", ""),
    _compile_rule(r"(?<=...)e([aä])", r"i\1"),  # korkea → korkia
    _compile_rule(r"(?<=..)ij([aäoö])", r"i\1", r"j\1"),  # palvelija → palvelia
    _compile_rule(r"(?<=...)([oö])(?=tt?[aäeiouy])", r"\1i"),  # erottaa → eroittaa
    _compile_rule(r"(?<=...)([oöuae])i(?=[tsn])", r"\1"),
    _compile_rule(r"(?<=...)[aä]i(?=[ns])", "ei", "i"),
    _compile_rule(r"lli(?=[ns])", "li"),
    _compile_rule(r"(?<=..[lrht])[aä](?=mm|mp)", "e"),
    _compile_rule(rf"(?<=[^aeiouyäö])(?<=...)({VOWEL})\1", r"\1"),  # A non-initial long vowel.
    _compile_rule(r"([aeouyäö])\1", r"\1"),
    _compile_rule(r"(?<=[^aeiouyäö])([aeouä])(?=[^aeiouyäö][aeiouyäö]|$)", r"\1\1"),
    _compile_rule(r"u(?=o)|y(?=ö)|i(?=e)", ""),
    _compile_rule(r"uo", "oo"),
    _compile_rule(r"(?<=...)u(?=s$|st|ks)", "o", tag="noun"),  # todistus → todistos
    _compile_rule(r"(?<=...)y(?=s$|st|ks)", "ö", tag="noun"),
    _compile_rule(r"(?<=[oö])i(?=l)", "e", tag="verb"),  # rukoilla → rukoella
    _compile_rule(r"h(?=d)", ""),
    _compile_rule(r"([lmnrs])\1", r"\1"),
    _compile_rule(r"([ktp])\1", r"\1"),
    _compile_rule(rf"(?<={VOWEL})([lmnstk])(?={VOWEL}|$)", r"\1\1"),
    _compile_rule(r"(?<=n)t", "d"),
    _compile_rule(r"(?<=l)t", "d"),
    _compile_rule(r"(?<=n)k", "g", "gh"),
    _compile_rule(r"(?<=m)p", "b"),
    _compile_rule(r"(?<=[aeiouyäöh])d", "dh", "", "t", "r", "dd"),
    _compile_rule(r"hdh?", "dh"),
    _compile_rule(r"(?<=[lr])(?=[aeouy])", "g", "gh", "v", tag="weak k"),  # jalan → jalgan
    _compile_rule(r"(?<=[lr])(?=[äe])", "j", tag="weak k"),  # pelätä → peljätä
    _compile_rule(rf"(?<={VOWEL})(?:v|'|)(?=[aeouy].)", "g", "gh", "v", tag="weak k"),
    _compile_rule(r"ts", "tz", "dz", "tt", "z", "ds"),
    _compile_rule(r"ks", "x", "xs"),
    _compile_rule(r"kk", "ck", "c", "cc"),
    _compile_rule(r"(?<!c)kui", "qui", "qwi", "qvi"),
    _compile_rule(rf"(?<!c)k(?={BACK_VOWEL}|[lrn]|$)", "c"),
    _compile_rule(r"(?<=[lrs])[kc]", "ck"),
    _compile_rule(rf"(?<!c)k(?={FRONT_VOWEL})", "ch", "c"),
    _compile_rule(r"^[kc]r", "chr"),
    _compile_rule(r"(?<![cdg])h(?=[tkcdlm])", "ch", "gh"),
    _compile_rule(r"t$", "dh", "d", "tt"),
    _compile_rule(r"^t", "d", "th"),
    _compile_rule(r"^p", "b"),
    _compile_rule(rf"(?<={VOWEL})t(?={VOWEL}|$)", "th", tag="name"),
    _compile_rule(rf"(?<={VOWEL})k(?={VOWEL}|$)", "ch", tag="name"),
    _compile_rule(r"^s", "z", tag="name"),
    _compile_rule(r"f", "ph", "ff"),
    _compile_rule(r"(?<=[aeo][uy])(?=[aeä])", "w"),
    _compile_rule(r"^v", "w"),
    _compile_rule(r"(?<=.)v", "w", "u", "fw", "ff", "ww"),
    _compile_rule(r"uu", "w", "wu"),
    _compile_rule(r"^u", "v", "w"),
    _compile_rule(r"(?<=.)u", "w", "v"),
    _compile_rule(r"ii", "ij", "i", "ji", "y"),
    _compile_rule(r"(?<=[aeouäö])i(?!j)", "ij", "j", "y"),
    _compile_rule(r"(?<!i)j", "i", "ij", "gi"),
    _compile_rule(r"^i", "j", "y"),
    _compile_rule(r"(?<=[äöe])y", "u", "w"),
    _compile_rule(r"ä", "e", "a"),
    _compile_rule(r"(?<=.)e", "ä"),
    _compile_rule(r"ö", "e", "o", "öö"),
    _compile_rule(r"o", "å", "u"),
]
