"""The constants of the index format, and the encoding of values that are stored in it."""

import json
from dataclasses import fields

import numpy as np

from ..data.documents import Line, Mark
from ..verses.vocabulary import Vocabulary

APPLICATION_ID = 0x4D4F5556  # "MOUV"
FORMAT_VERSION = 3
CLUSTERINGS = ("default", "tight", "loose")
SCORE_SCALE = 1000  # The arrays store a score as the integer round(score * SCORE_SCALE).

# The keys of the table `info`.
INFO_KEYS = (
    "title",
    "method",
    "seed",
    "encoding",
    "lemmatizer",
    "format",
    "mouvance",
    "verse_method",
    "columns",
    "counts",
    "suggestion_trials",
)
# The stored names of the fields of `Vocabulary`, in the order of those fields.
VOCABULARY_ARRAY_NAMES = (
    "packed_words",
    "packed_folds",
    "tokens",
    "token_starts",
    "postings",
    "posting_starts",
)
PARAGRAPH_PREFIX = "paragraph_"  # Of the names of the arrays that index prose.

encode_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def serialize_marks(line: Line) -> str:
    """Return the line's marks as JSON, or an empty string if it has none."""
    return encode_json(line.marks) if line.marks else ""


def deserialize_line(row: tuple[int, str, str, str, str]) -> Line:
    pos, text, kind, label, marks_json = row
    return Line(pos, text, kind, label, deserialize_marks(marks_json) if marks_json else ())


def deserialize_marks(marks_json: str) -> tuple[Mark, ...]:
    return tuple(Mark(*mark) for mark in json.loads(marks_json))


def serialize_vocabulary(vocabulary: Vocabulary) -> dict[str, np.ndarray]:
    """Return the vocabulary's arrays by their stored names."""
    arrays = (getattr(vocabulary, field.name) for field in fields(vocabulary))
    return dict(zip(VOCABULARY_ARRAY_NAMES, arrays, strict=True))


def replace_surrogates(text: str) -> str:
    """Replace each lone surrogate, which SQLite cannot store, with a question mark.

    Python represents undecodable bytes in file names and command arguments as lone surrogates.
    """
    return text.encode(errors="replace").decode()
