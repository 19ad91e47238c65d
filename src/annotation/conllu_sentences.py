"""Build unannotated CoNLL-U sentences for text that was read from another format."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from ..data.formats.conllu import NO_SPACE_AFTER
from ..data.formats.token_lines import TokenBlock
from ..data.segments import Segment
from ..data.tokens import find_token_starts

_EMPTY_COLUMNS = ("_",) * 7  # LEMMA to DEPS.
_RESERVED_IN_ID = re.compile(r"[\s/]+")


class SentenceBuilder:
    """Builds the sentences of one output file, and marks where each document starts.

    A `sent_id` is the line number. It is prefixed with the poem's id if there are several files,
    and otherwise from the second poem on.
    """

    def __init__(self, file_names: Sequence[str]) -> None:
        self._has_multiple_documents = len(file_names) > 1
        self._stem_counts = Counter(PurePosixPath(name).stem for name in file_names)
        self._previous_document: tuple[str, str] | None = None

    def build_block(self, segment: Segment) -> TokenBlock:
        comments = {}
        document = segment.file, segment.poem_id
        if self._previous_document not in (None, document):
            self._has_multiple_documents = True
        id_prefix = ""
        if self._has_multiple_documents:
            document_id = self._get_document_id(segment)
            id_prefix = _RESERVED_IN_ID.sub("_", document_id) + "."
            if document != self._previous_document:
                comments["newdoc id"] = document_id
        self._previous_document = document

        words = [word.replace("\n", "") for word in segment.words]
        text = segment.text.replace("\n", "")
        if "".join(text.split()) != "".join("".join(words).split()):  # The tokens omit some text.
            text = " ".join(words)
        id_suffix = f".{segment.first_position}" if segment.first_position > 1 else ""
        comments |= {"sent_id": f"{id_prefix}{segment.line_number}{id_suffix}", "text": text}
        if segment.label:
            comments["citation"] = segment.label
        # Many readers also break lines at U+2028, form feeds and the like, as `splitlines` does.
        rows = [[f"# {key} = {' '.join(value.splitlines())}"] for key, value in comments.items()]
        starts = find_token_starts(text, words)
        for word_id, (word, start) in enumerate(zip(words, starts, strict=True), 1):
            end = start + len(word)
            misc = NO_SPACE_AFTER if text[end : end + 1].strip() else "_"
            rows.append([str(word_id), word, *_EMPTY_COLUMNS, misc])
        return TokenBlock(segment.line_number, [*rows, [""]], list(range(len(comments), len(rows))))

    def _get_document_id(self, segment: Segment) -> str:
        """Return the poem's id, with the file's directory if files share that id as their name."""
        if self._stem_counts[segment.poem_id] > 1:
            return str(PurePosixPath(segment.file).with_suffix(""))
        return segment.poem_id
