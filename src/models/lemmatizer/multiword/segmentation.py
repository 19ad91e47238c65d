"""Searching the segmentations of a token that does not occur in the training text.

A segmentation is a chain of known prefixes, a host, and a chain of known suffixes. Either chain may
be empty, and the host is any string. The score is log-linear in features of each affix, of the
host, and of the junctions between them. A chain is built from the token's edge inwards, so suffixes
are the prefixes of the reversed token, and both sides share their code.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product, repeat
from operator import attrgetter, itemgetter
from typing import NamedTuple

from ....data.tokens import has_letter

LEFT, RIGHT = "<", ">"
UNKNOWN_TAG = "?"
EDGE = "#"  # The label and tag of an empty chain.
MAX_TOKEN_LENGTH = 50  # A longer token is not searched.
MAX_LENGTH_FEATURE = 8
BEAM_SIZE = 3  # The number of chains that are kept for each length in characters.

# A word's most frequent part of speech, and the bit length of its count, which is 0 if unknown.
type WordClass = tuple[str, int]
UNKNOWN_CLASS: WordClass = UNKNOWN_TAG, 0


class Affix(NamedTuple):
    """The beginning or end of a multiword token. In `dudit`, "du" is `de` and the "le" of `ledit`.

    An affix without words is a separator, such as a hyphen. Any word may precede it.
    """

    side: str  # LEFT or RIGHT.
    spelling: str  # As in the token.
    words: Sequence[str]
    host_letters: str = ""  # The letters of the host that `spelling` replaces.


class Chain(NamedTuple):
    """The affixes on one side of a host. `label` and `tag` describe the innermost."""

    score: float
    features: tuple[str, ...]
    words: tuple[str, ...]
    label: str
    tag: str
    host_letters: str = ""


class Segmentation(NamedTuple):
    score: float
    features: tuple[str, ...]
    words: tuple[str, ...]


_EMPTY_CHAIN = Chain(0.0, (), (), EDGE, EDGE)
_get_score = attrgetter("score")


class SegmentationSearch:
    def __init__(self, affixes: Iterable[Affix], weights: Mapping[str, float]) -> None:
        self._weights = weights
        self._score_shape = cache(lambda *shape: self._sum_weights(extract_shape_features(*shape)))
        # By side, and by spelling from the token's edge inwards. Every beginning of a spelling is
        # a key too, so that a lookup can stop at the first missing key.
        self._affixes: dict[str, dict[str, list[Affix]]] = {LEFT: {}, RIGHT: {}}
        self._separators: set[str] = set()
        for affix in affixes:
            if not affix.words:
                self._separators.add(affix.spelling)
                continue
            spelling, table = _orient_text(affix.spelling, affix.side), self._affixes[affix.side]
            for length in range(1, len(spelling) + 1):
                table.setdefault(spelling[:length], [])
            table[spelling].append(affix)

    def find_segmentations(
        self,
        token: str,
        classify_word: Callable[[str], WordClass],
        candidate_count: int | None = None,
    ) -> list[Segmentation]:
        """Return the segmentations of `token`, best first, or [] if it has no known affix.

        Only the `candidate_count` best by their affixes and their host's shape are scored in full.
        """
        if len(token) > MAX_TOKEN_LENGTH:
            return []
        left_chains = self._find_chains(token, LEFT, classify_word)
        right_chains = self._find_chains(token, RIGHT, classify_word)
        if len(left_chains) == len(right_chains) == 1:
            return []
        candidates = []
        for (start, lefts), (suffix_length, rights) in product(
            left_chains.items(), right_chains.items()
        ):
            stem = token[start : len(token) - suffix_length]
            if not (stem.isalpha() or has_letter(stem)):
                continue
            for left, right in product(lefts, rights):
                host = left.host_letters + stem + right.host_letters
                word_class = classify_word(host)
                shape = word_class[1], min(len(host), MAX_LENGTH_FEATURE), left is right
                score = left.score + right.score + self._score_shape(*shape)
                candidates.append((score, shape, left, host, word_class, right))
        candidates.sort(key=itemgetter(0), reverse=True)
        segmentations = []
        for score, shape, left, host, word_class, right in candidates[:candidate_count]:
            features = _extract_host_features(left, host, word_class, right)
            segmentations.append(
                Segmentation(
                    score + self._sum_weights(features),
                    left.features + right.features + extract_shape_features(*shape) + features,
                    (*left.words, host, *right.words),
                )
            )
        return sorted(segmentations, key=_get_score, reverse=True)

    def _find_chains(
        self, token: str, side: str, classify_word: Callable[[str], WordClass]
    ) -> dict[int, list[Chain]]:
        """Return the best chains of affixes on `side` of `token`, by their length in characters."""
        text = _orient_text(token, side)
        chains = {0: [_EMPTY_CHAIN]}
        for start in range(len(text)):
            if start not in chains:
                continue
            beam = chains[start] = sorted(chains[start], key=_get_score, reverse=True)[:BEAM_SIZE]
            for affix in self._match_affixes(text, start, side):
                tag, _ = classify_word(affix.words[-1 if side == LEFT else 0])
                for chain in beam:
                    if not chain.host_letters:
                        extended_chain = self._extend_chain(chain, affix, tag)
                        chains.setdefault(start + len(affix.spelling), []).append(extended_chain)
        return chains

    def _match_affixes(self, text: str, start: int, side: str) -> Iterator[Affix]:
        """Yield the affixes at `start` in the oriented `text` that leave room for a host."""
        table = self._affixes[side]
        for end in range(start + 1, len(text)):
            if (affixes := table.get(text[start:end])) is None:
                break
            yield from affixes
        if side == LEFT:
            for separator in self._separators:
                word, _, remainder = text[start:].partition(separator)
                if word and remainder:
                    yield Affix(LEFT, word + separator, (word,))

    def _extend_chain(self, chain: Chain, affix: Affix, tag: str) -> Chain:
        side = affix.side
        label = affix.spelling + (f"/{affix.host_letters}" if affix.host_letters else "")
        features = (
            side,
            f"{side}{label}",
            f"{side}{chain.label} {label}",
            f"{side}{chain.tag} {tag}",
        )
        return Chain(
            chain.score + self._sum_weights(features),
            chain.features + features,
            (*chain.words, *affix.words) if side == LEFT else (*affix.words, *chain.words),
            label,
            tag,
            affix.host_letters,
        )

    def _sum_weights(self, features: Iterable[str]) -> float:
        return sum(map(self._weights.get, features, repeat(0.0)))


@cache
def extract_shape_features(frequency: int, length: int, is_whole: bool) -> tuple[str, ...]:
    """Return the features of a host's frequency and of its length."""
    return f"f{frequency} {is_whole:d}", f"l{length} {frequency > 0:d}"


def _extract_host_features(
    left: Chain, host: str, word_class: WordClass, right: Chain
) -> tuple[str, ...]:
    """Return the features of `host`, and of its junctions with the chains beside it.

    Feature names are stored in models. A digit in a name is a number of the host's edge letters.
    """
    tag, frequency = word_class
    is_known = int(frequency > 0)
    return (
        f"hyphen {'-' in host:d}",
        f"tags {left.tag} {tag} {right.tag}",
        f"k<{left.label} {is_known}",
        f"k>{right.label} {is_known}",
        f"t<{left.label} {tag}",
        f"t>{right.label} {tag}",
        f"1<{left.label} {host[:1]}",
        f"2<{left.label} {host[:2]}",
        f"1>{right.label} {host[-1:]}",
        f"2>{right.label} {host[-2:]}",
        f"3>{right.label} {host[-3:]}",
        f"4>{right.label} {host[-4:]}",
        f"2[{is_known} {host[:2]}",
        f"3[{is_known} {host[:3]}",
        f"2]{is_known} {host[-2:]}",
        f"3]{is_known} {host[-3:]}",
    )


def _orient_text(text: str, side: str) -> str:
    return text if side == LEFT else text[::-1]
