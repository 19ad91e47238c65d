"""Rewrite an old or dialectal word towards modern Finnish, by weighted rules from a file."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Self

from ....data.files import read_lines

MAX_ENDING_REWRITES = 3  # The number of ending rules that can be applied in sequence.
MAX_ENDING_LENGTH = 7


@dataclass
class RewriteRules:
    """The rules of one language variety.

    Attributes:
        mandatory_rules: Patterns and replacements that are always applied.
        optional_rules: Patterns and replacements, each with its probability.
        ending_rules: For each ending, its replacements and their probabilities.
    """

    mandatory_rules: list[tuple[re.Pattern[str], str]] = field(default_factory=list)
    optional_rules: list[tuple[re.Pattern[str], str, float]] = field(default_factory=list)
    ending_rules: dict[str, dict[str, float]] = field(default_factory=dict)

    @classmethod
    def from_file(cls, path: Path) -> Self:
        """Parse lines of `probability pattern replacement…`, as described in old_spelling.txt."""
        rules = cls()
        for line in read_lines(path):
            if not line or line.startswith("#"):
                continue
            probability, pattern, *replacements = line.split()
            for replacement in (text.replace("∅", "") for text in replacements):
                if probability == "always":
                    rules.mandatory_rules.append((re.compile(pattern), replacement))
                elif pattern.startswith("-"):
                    for ending, new_ending in _expand_placeholders(pattern[1:], replacement):
                        rules.ending_rules.setdefault(ending, {})[new_ending] = float(probability)
                else:
                    rule = re.compile(pattern), replacement, float(probability)
                    rules.optional_rules.append(rule)
        return rules

    def rewrite_word(self, word: str, min_probability: float) -> dict[str, float]:
        """Return the rewrites of `word`, each with the product of its rules' probabilities.

        Rewrites below `min_probability` are pruned.
        """
        for pattern, replacement in self.mandatory_rules:
            word = pattern.sub(replacement, word)
        rewrites = {word: 1.0}
        for pattern, replacement, rule_probability in self.optional_rules:
            if pattern.search(word):
                candidates = {
                    pattern.sub(replacement, form): probability * rule_probability
                    for form, probability in rewrites.items()
                }
                rewrites = {
                    form: probability
                    for form, probability in candidates.items()
                    if probability >= min_probability
                } | rewrites
        frontier = rewrites
        for _ in range(MAX_ENDING_REWRITES):
            # In ascending order, so that a form keeps the highest of its probabilities.
            successors = sorted(self._rewrite_endings(frontier), key=lambda pair: pair[1])
            frontier = {
                form: probability
                for form, probability in successors
                if probability > rewrites.get(form, min_probability)
            }
            rewrites = rewrites | frontier
        return rewrites

    def _rewrite_endings(self, forms: Mapping[str, float]) -> Iterator[tuple[str, float]]:
        for form, probability in forms.items():
            for stem_length in range(max(len(form) - MAX_ENDING_LENGTH, 1), len(form)):
                if replacements := self.ending_rules.get(form[stem_length:]):
                    for ending, rule_probability in replacements.items():
                        yield form[:stem_length] + ending, probability * rule_probability


def _expand_placeholders(ending: str, replacement: str) -> set[tuple[str, str]]:
    """Return every concrete pair of endings that a rule stands for.

    V is any vowel and C any consonant, the same one throughout the rule. A, O and U follow vowel
    harmony.
    """
    vowels = "aeiouyäö" if "V" in ending else " "
    consonants = "hjklmnprstv" if "C" in ending else " "
    tables = (
        str.maketrans("VCAOU", "".join(letters))
        for letters in product(vowels, consonants, ("aou", "äöy"))
    )
    return {(ending.translate(table), replacement.translate(table)) for table in tables}
