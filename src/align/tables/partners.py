"""Align many poems in less than quadratic time: each with a few partners."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain, combinations, pairwise

from ...data.documents import Poem
from ...kernels.threads import run_in_threads
from ..alignment import Alignment
from ..lines.log_odds import WORD_PREFIX_LENGTH
from ..pairwise import align_prepared_pair, prepare_witnesses

MAX_PARTNERS = 3  # How many poems each poem is aligned with, if no alignments are given.
# Each partner after the first must share this many word bigrams, and this fraction of them.
MIN_SHARED_BIGRAMS, MIN_SHARED_BIGRAM_FRACTION = 2, 0.02

type Bigram = tuple[str, str]


def align_with_nearest_poems(poems: list[Poem]) -> list[Alignment]:
    """Align each poem with the few preceding poems that share the most word bigrams with it.

    Each further partner is selected only by the lines that are still unlinked. `poems` must be
    ordered by `get_canonical_key`.
    """
    witnesses = prepare_witnesses(poems)
    if len(poems) <= MAX_PARTNERS + 1:
        return [align_prepared_pair(a, b) for a, b in combinations(witnesses, 2)]
    line_bigrams = [
        dict(zip(witness.positions, map(_extract_bigrams, witness.folded), strict=True))
        for witness in witnesses
    ]
    ranks_by_bigram: dict[Bigram, list[int]] = defaultdict(list)
    for rank, bigrams_by_pos in enumerate(line_bigrams):
        for bigram in set().union(*bigrams_by_pos.values()):
            ranks_by_bigram[bigram].append(rank)

    def align_with_partners(rank: int) -> Iterable[Alignment]:
        unlinked_bigrams = dict(line_bigrams[rank])
        bigram_count = sum(map(len, unlinked_bigrams.values()))
        min_shared_count = max(MIN_SHARED_BIGRAMS, MIN_SHARED_BIGRAM_FRACTION * bigram_count)
        alignments: dict[int, Alignment] = {}  # By the partner's rank.
        while len(alignments) < MAX_PARTNERS:
            shared_counts = Counter(
                candidate
                for bigram in set().union(*unlinked_bigrams.values())
                for candidate in ranks_by_bigram[bigram]
                if candidate < rank and candidate not in alignments
            )
            partner = max(sorted(shared_counts), key=shared_counts.__getitem__, default=0)
            if alignments and shared_counts[partner] < min_shared_count:
                break
            alignments[partner] = align_prepared_pair(witnesses[partner], witnesses[rank])
            for link in alignments[partner].links:
                unlinked_bigrams.pop(link.b, None)
        return alignments.values()

    return list(chain(*run_in_threads(align_with_partners, range(1, len(poems)), "Aligning")))


def _extract_bigrams(line: str) -> set[Bigram]:
    """Return the pairs of consecutive words, cut to their prefixes, which vary least."""
    return set(pairwise(word[:WORD_PREFIX_LENGTH] for word in line.split()))
