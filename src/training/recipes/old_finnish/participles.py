"""Find the verb of a participle. Voikko names only the root from which that verb is derived."""

import re
from collections.abc import Callable

type Analysis = dict[str, str]
type AnalyseWord = Callable[[str], list[Analysis]]

# Each rewrites a participle's nominative as a form of the same verb that is not a participle.
_VERB_FORM_REWRITES = (
    (re.compile(r"(?<=ll)ut$"), "a"),  # koetellut, koetella
    (re.compile(r"(?<=ll)yt$"), "ä"),
    (re.compile(r"(?<=t)([uy]|ava|ävä)$"), "iin"),  # parannettu, parannettiin
    (re.compile(r"(?<=[aeiouyäö])(nut|va|ma)$"), "vat"),  # parantanut, parantavat
    (re.compile(r"(?<=[aeiouyäö])(nyt|vä|mä)$"), "vät"),
)


def find_derived_verb(participle: str, root: str, analyse_word: AnalyseWord) -> str:
    """Return the verb of `participle`, such as `parantaa` for `parantanut` with the root `parata`.

    The result is `root` if that is the verb, or if `analyse_word` finds no other.
    """
    verbs = [
        analysis["BASEFORM"].lower()
        for pattern, ending in _VERB_FORM_REWRITES
        if pattern.search(participle)
        for analysis in analyse_word(pattern.sub(ending, participle))
        if analysis.get("CLASS") == "teonsana" and "PARTICIPLE" not in analysis
    ]
    return root if root in verbs or not verbs else verbs[0]
