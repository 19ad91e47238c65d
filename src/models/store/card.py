"""The model card, which records a model's training data, licence, scores and training command."""

import re
from dataclasses import dataclass, field

# The Hugging Face Hub's identifiers of the licences that are common for corpora and models.
_HUB_LICENCE_IDS = (
    *("mit", "apache-2.0", "bsd-2-clause", "bsd-3-clause", "mpl-2.0", "eupl-1.2", "unlicense"),
    *("gpl-2.0", "gpl-3.0", "lgpl-2.1", "lgpl-3.0", "agpl-3.0", "gpl", "lgpl", "lgpl-lr"),
    *("cc0-1.0", "cc-by-2.0", "cc-by-3.0", "cc-by-4.0", "cc-by-sa-3.0", "cc-by-sa-4.0"),
    *("cc-by-nc-3.0", "cc-by-nc-4.0", "cc-by-nc-sa-3.0", "cc-by-nc-sa-4.0", "cc-by-nd-4.0"),
    *("cc-by-nc-nd-3.0", "cc-by-nc-nd-4.0", "odbl", "odc-by", "pddl", "unknown"),
)
_LICENCE_ALIASES = {"cc0": "cc0-1.0", "odbl 1.0": "odbl", "not stated": "unknown", "": "unknown"}
# Regular expressions and their replacements, applied in this order to a lowercase licence name.
_NORMALIZATION_RULES = {
    "creative commons": "cc",
    "attribution": "by",
    "share.?alike": "sa",
    "non.?commercial": "nc",
    "no.?deriv[a-z]*": "nd",
    r"\blicen[cs]e|international|unported|gnu|version|v(?=\d)|or.later|only|\.0|\W": "",
}


@dataclass
class Card:
    """A model's metadata, which is stored in its config.json and rendered as its README.md.

    Attributes:
        data: The name of the training corpus.
        licence: The model's licence as free text, such as `CC BY 4.0`.
        command: The command that trained the model.
        credit: The attribution that the training corpus requires.
        description: What the model is for and how it was trained.
        scores: Evaluation scores, keyed by the name of the measure.
    """

    data: str
    licence: str
    command: str
    credit: str = ""
    description: str = ""
    scores: dict[str, float] = field(default_factory=dict)

    def to_markdown(self, kind: str) -> str:
        """Render the card as Markdown, with the YAML front matter of the Hugging Face Hub.

        Args:
            kind: The model's kind, such as `verse_encoder`, which goes into the title.

        Returns:
            The text of the model's README.md.
        """
        sections = [
            f"---\nlibrary_name: mouvance\nlicense: {get_hub_licence_id(self.licence)}\n---",
            f"# {kind.capitalize().replace('_', ' ')}: {self.data}",
        ]
        if self.description:
            sections.append(self.description)
        sections.append(f"## Data\n\n{self.credit or self.data}\n\nLicence: {self.licence}")
        if self.scores:
            rows = "\n".join(f"| {name} | {score:.4g} |" for name, score in self.scores.items())
            sections.append(f"## Scores\n\n| Measure | Score |\n|---|---|\n{rows}")
        sections.append(f"## Command\n\n```\n{self.command}\n```")
        return "\n\n".join(sections) + "\n"


def get_hub_licence_id(licence: str) -> str:
    """Return the Hub's identifier for a licence name such as `GPLv3`, or `other` if it has none."""
    ids_by_name = {hub_id: hub_id for hub_id in _HUB_LICENCE_IDS} | _LICENCE_ALIASES
    normalized_ids = {_normalize_licence(name): hub_id for name, hub_id in ids_by_name.items()}
    return normalized_ids.get(_normalize_licence(licence), "other")


def _normalize_licence(licence: str) -> str:
    licence = licence.lower()
    for pattern, replacement in _NORMALIZATION_RULES.items():
        licence = re.sub(pattern, replacement, licence)
    return licence
