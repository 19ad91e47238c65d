"""Apply the decisions of review sheets to the tokens that they refer to."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from ..data.cleaning import normalize_typography
from ..data.files import StrPath
from ..data.formats.review import Decision, read_decisions
from ..data.segments import Segment
from ..errors import MouvanceError
from ..models.lemmatizer.lemmatizer import Lemmatizer
from .annotated_poem import AnnotatedPoem, AnnotatedSegment, group_by_poem
from .corrected_annotations import build_correction
from .decision_matching import PoemMatch, match_decisions
from .multiword_corrections import correct_multiword_tokens

logger = logging.getLogger(__name__)


def normalize_spelling(word: str) -> str:
    """Return the key that is shared by all the words to which an `all` decision applies."""
    return normalize_typography(word).lower()


class LemmaCorrector:
    """Applies the decisions of review sheets, and records those that match no token."""

    def __init__(self, sheet_paths: Sequence[StrPath], encoding: str) -> None:
        self._sheet_names = ", ".join(map(str, sheet_paths))
        self._sheets = [read_decisions(path, encoding) for path in sheet_paths]
        self._global_decisions: dict[str, Decision] = {}  # By normalized spelling.
        for decision in chain(*self._sheets):
            if decision.is_global:
                self._add_global_decision(decision)
        self._matches: list[PoemMatch] = []
        self._decisions_by_poem: dict[tuple[str, ...], dict[int, Decision]] = defaultdict(dict)
        self._corrected_token_counts: dict[tuple[str, ...], int] = {}  # By poem key.

    def match_poems(self, segments: Iterable[Segment], paths: Mapping[str, Sequence[str]]) -> None:
        """Assign the decisions to the poems of the whole input. See `match_decisions`."""
        poems = group_by_poem((segment, []) for segment in segments)
        self._matches = match_decisions(self._sheets, poems, paths)
        for match in self._matches:
            self._decisions_by_poem[match.poem_key] |= match.decisions

    def correct_segments(
        self, segments: Iterable[AnnotatedSegment], lemmatizer: Lemmatizer
    ) -> Iterator[AnnotatedSegment]:
        """Yield `segments`, with the annotations of reviewed tokens replaced in place."""
        for poem in group_by_poem(segments):
            decisions = self._match_global_decisions(poem) | self._decisions_by_poem[poem.key]
            multiword_corrections = correct_multiword_tokens(lemmatizer, poem, decisions)
            for token_index, decision in decisions.items():
                _, annotations, index = poem.tokens[token_index]
                layers = {**annotations[index].layers, **decision.layers}
                annotations[index] = multiword_corrections.get(token_index) or build_correction(
                    decision.lemma, layers, decision.edited_layers
                )
            self._corrected_token_counts[poem.key] = len(decisions)
            yield from poem.segments

    def log_summary(self) -> None:
        changed_files = {match.poem_key[0] for match in self._matches if not match.is_unchanged}
        if changed_files:
            file_names = ", ".join(sorted(changed_files))
            logger.warning(f"The text has changed since the review: {file_names}")
        matched_ids = {id(item) for match in self._matches for item in match.decisions.values()}
        unmatched_rows = [
            decision.row_number
            for decision in chain(*self._sheets)
            if id(decision) not in matched_ids and not decision.is_global
        ]
        if unmatched_rows:
            logger.warning(
                f"{self._sheet_names}: decisions not applied, because their file, word and context "
                f"match no single token of the input: rows {', '.join(map(str, unmatched_rows))}"
            )
        token_count = sum(self._corrected_token_counts.values())
        logger.info(f"Tokens corrected or confirmed: {token_count:,}")

    def _add_global_decision(self, decision: Decision) -> None:
        previous = self._global_decisions.setdefault(normalize_spelling(decision.word), decision)
        if previous.lemma != decision.lemma:
            raise MouvanceError(
                f"{self._sheet_names}: rows {previous.row_number} and {decision.row_number} "
                f"both have the decision “all” for the word {decision.word}, but different "
                f"lemmas ({previous.lemma} and {decision.lemma}). Keep “all” in only one of them."
            )

    def _match_global_decisions(self, poem: AnnotatedPoem) -> dict[int, Decision]:
        """Return the `all` decisions by token index. They set the lemma and no other layer."""
        if not self._global_decisions:
            return {}
        return {
            token_index: decision._replace(layers={}, edited_layers=[])
            for token_index, word in enumerate(poem.words)
            if (decision := self._global_decisions.get(normalize_spelling(word)))
        }
