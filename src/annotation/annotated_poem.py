"""Address the annotated tokens of a poem in the way that a review sheet refers to them."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby

from ..data.segments import Segment
from ..models.lemmatizer.block_annotator import Annotation

CONTEXT_TOKEN_COUNT = 6  # On each side of a token.

type AnnotatedSegment = tuple[Segment, list[Annotation]]  # One annotation per token.


class AnnotatedPoem:
    """The segments of one poem, with their tokens in a single sequence.

    Attributes:
        segments: The segments with their annotations.
        tokens: For each token, its segment, that segment's annotations and its index in them.
        words: Each token's text, without line breaks.
        file_name: The input file's path, as the outputs show it.
        id: The poem's id.
        version: A digest of `words`, which shows whether the text changed after a review.
        key: What distinguishes the poem from the others of a job.
    """

    def __init__(self, segments: Iterable[AnnotatedSegment]) -> None:
        self.segments = list(segments)
        self.tokens = [
            (segment, annotations, index)
            for segment, annotations in self.segments
            for index in range(len(segment.words))
        ]
        self.words = [segment.words[index].replace("\n", "") for segment, _, index in self.tokens]
        first_segment, _ = self.segments[0]
        self.file_name = first_segment.file
        self.id = first_segment.poem_id
        # The prefix prevents a spreadsheet from parsing the digest as a number.
        self.version = "v" + hashlib.sha256(" ".join(self.words).encode()).hexdigest()[:10]
        self.key = self.file_name, self.id, self.version

    @cached_property
    def indices_by_word(self) -> dict[str, list[int]]:
        indices = defaultdict(list)
        for token_index, word in enumerate(self.words):
            indices[word].append(token_index)
        return indices

    def get_left_context(self, token_index: int) -> str:
        return " ".join(self.words[max(token_index - CONTEXT_TOKEN_COUNT, 0) : token_index])

    def get_right_context(self, token_index: int) -> str:
        return " ".join(self.words[token_index + 1 : token_index + 1 + CONTEXT_TOKEN_COUNT])

    def get_location(self, token_index: int) -> tuple[int, int]:
        """Return the token's line number and its position in that line, both from 1."""
        segment, _, index = self.tokens[token_index]
        return segment.line_number, segment.first_position + index


def group_by_poem(segments: Iterable[AnnotatedSegment]) -> Iterator[AnnotatedPoem]:
    """Yield a poem for each run of consecutive segments with the same file and poem id."""
    for _, group in groupby(segments, key=lambda pair: (pair[0].file, pair[0].poem_id)):
        yield AnnotatedPoem(group)
