"""Reading the Old Literary Finnish gold standard of Partanen, Alnajjar, Hämäläinen and Rueter."""

import json

from ...errors import MouvanceError
from ..files import StrPath, read_lines
from ..sentences import LEMMA, Sentence

# For these decades, the gold lemmas are the uncorrected output of the paper's model.
UNCORRECTED_DECADES = {1690, 1720, 1740, 1770}
# The forms, the gold lemmas and the lemmas from the paper's model, each separated by spaces.
TOKEN_FIELDS = ("sentence", "sentence_gt", "sentence_n")


def read_old_finnish_gold(
    path: StrPath, encoding: str = "utf-8", lemma_field: str = "sentence_gt"
) -> list[Sentence]:
    """Read the corrected Finnish sentences whose `TOKEN_FIELDS` have equal token counts.

    Each decade is one document. Reading the lemmas from the field "sentence_n" gives the output of
    the paper's model.
    """
    try:
        record_groups = json.loads("\n".join(read_lines(path, encoding)))
        return [
            Sentence(
                tuple(record["sentence"].split()),
                {LEMMA: tuple(record[lemma_field].split())},
                str(record["decade"]),
            )
            for records in record_groups
            for record in records
            if "language" not in record
            and record["decade"] not in UNCORRECTED_DECADES
            and len({len(record[field].split()) for field in TOKEN_FIELDS}) == 1
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise MouvanceError(
            f"{path} does not have the JSON layout of the old-Finnish gold standard: {error!r}"
        ) from error
