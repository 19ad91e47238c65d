"""The `collate` function, which turns witnesses into a `Collation`."""

import logging

from ..align.corrections import Paths
from ..data.corpus import Inputs
from ..data.witnesses import to_witnesses
from ..errors import MouvanceError
from ..memory import disable_gc
from .alignment.progressive import align_progressively
from .model import Collation
from .rows import build_index_table
from .rules.matching import regularize_words
from .rules.table import read_rules
from .sigla import find_witness_aliases
from .words import FormVocabulary, extract_words

logger = logging.getLogger(__name__)

MAX_WITNESS_COUNT = 1_000
MAX_WORD_COUNT = 5_000_000  # Summed over all witnesses.


def collate(witnesses: Inputs, *, rules: Paths = (), encoding: str = "utf-8") -> Collation:
    """Align all witnesses word by word.

    The order of the witnesses affects only the order of the columns.

    Args:
        witnesses: Paths of files or directories, a mapping from witness id to text, a DataFrame,
            or `Poem` objects.
        rules: The path of a table of regularizations, or several. A rule that matches nothing is
            logged as a warning.
        encoding: The text encoding of `rules`.

    Returns:
        The collation, with one column per witness.

    Raises:
        MouvanceError: If a witness or a rule cannot be read, if there are fewer than 2 or more
            than 1,000 witnesses, or if they have more than 5,000,000 words in total.

    Example:
        >>> collate({"A": "the grey heron", "B": "a gray heron"})
        <Collation of 2 witnesses (A, B) in 3 rows>
    """
    poems = to_witnesses(witnesses, split_hands=True)
    if not 2 <= len(poems) <= MAX_WITNESS_COUNT:
        raise MouvanceError(
            f"a collation needs from 2 to {MAX_WITNESS_COUNT:,} witnesses, got {len(poems):,}"
        )
    with disable_gc():
        words = [extract_words(poem) for poem in poems]
    if (word_count := sum(map(len, words))) > MAX_WORD_COUNT:
        raise MouvanceError(
            f"the witnesses have {word_count:,} words in total, which exceeds the limit of "
            f"{MAX_WORD_COUNT:,}; collate the text in parts"
        )
    witness_ids = [poem.id for poem in poems]
    rule_list = read_rules(rules, find_witness_aliases(poems), encoding)
    vocabulary = FormVocabulary.from_words(regularize_words(rule_list, witness_ids, words))
    witness_rows = align_progressively(vocabulary.merge_spellings(), witness_ids, words)
    collation = Collation(list(poems), words, build_index_table(witness_rows), rules=rule_list)
    for warning in collation.rule_matches.warnings:
        logger.warning(warning)
    return collation
