"""The names by which an editor can refer to witnesses, besides their ids."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from rapidfuzz.distance import Prefix

from ..data.documents import Poem

MAX_SIGLUM_LENGTH = 9  # This many characters fit the page's narrowest column.


def find_hand_ids(witnesses: Sequence[Poem]) -> dict[str, list[str]]:
    """Map each witness's id to itself, and a corrected manuscript's to the ids of its hands."""
    hand_ids = defaultdict(list)
    for poem in witnesses:
        hand_ids[poem.metadata.get("manuscript", poem.id)].append(poem.id)
    return {**hand_ids, **{poem.id: [poem.id] for poem in witnesses}}


def shorten_sigla(names: Sequence[str]) -> list[str]:
    """Remove the common prefix of long ids, so that `pta001.pta-MsAb` becomes `MsAb`."""
    shared_length = Prefix.similarity(min(names), max(names))
    prefix = re.sub(r"[^\W_]*$", "", names[0][:shared_length])
    short_names = [name.removeprefix(prefix) for name in names]
    is_long = max(map(len, names)) > MAX_SIGLUM_LENGTH
    return short_names if is_long and all(short_names) else list(names)


class SiglumFormatter:
    """Names groups of witnesses as a printed apparatus does."""

    def __init__(self, witnesses: Sequence[Poem]) -> None:
        self._manuscripts = [poem.metadata.get("manuscript", poem.id) for poem in witnesses]
        self._witness_ids = [poem.id for poem in witnesses]
        self._hand_counts = Counter(self._manuscripts)
        names = [*self._witness_ids, *self._manuscripts]
        self._sigla = dict(zip(names, shorten_sigla(names), strict=True))

    def list_sigla(self, witnesses: Sequence[int]) -> list[str]:
        """Return short sigla, with only the manuscript's if all its hands are in `witnesses`."""
        hand_counts = Counter(self._manuscripts[witness] for witness in witnesses)
        names = []
        for witness in witnesses:
            manuscript = self._manuscripts[witness]
            has_all_hands = 1 < hand_counts[manuscript] == self._hand_counts[manuscript]
            names.append(manuscript if has_all_hands else self._witness_ids[witness])
        return [self._sigla[name] for name in dict.fromkeys(names)]


def find_witness_aliases(witnesses: Sequence[Poem]) -> dict[str, list[str]]:
    """Return `find_hand_ids`, with the shortened sigla that the page displays as further keys."""
    hand_ids = find_hand_ids(witnesses)
    return dict(zip(shorten_sigla(list(hand_ids)), hand_ids.values(), strict=True)) | hand_ids
