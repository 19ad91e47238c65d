"""A witness prepared for alignment: its normalized lines, and their characters as integer codes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

from ..data.cleaning import clean_verses, fold_spelling, to_code_points
from ..data.documents import Poem
from ..kernels.arrays import Floats, Indices, Mask
from ..kernels.numerals import clean_verses_with_numbers
from ..kernels.packed import pack_texts

LACUNA = "…"
LACUNA_MARK = re.compile(r"[\[(<⟨]? ?(?:…|\.\.\.|\. \. \.)[….]*(?: \.)* ?[\])>⟩]?|\[[ .*_-]+\]")
_LACUNA_CORE = re.compile(r"…|\.\.\.|\. \. \.|\[[ .*_-]+\]")  # Much faster to search for.
_DIGIT = re.compile(r"\d")
_LEADING_NUMBER = re.compile(r"[\d.,:/-]+ ")

LACUNA_CODE, SPACE_CODE, FIRST_LETTER_CODE = 0, 1, 2
ALPHABET_SIZE = 512
HASH_BASE = 521  # A prime above ALPHABET_SIZE, for polynomial hashes of character codes.


@dataclass
class Witness:
    """The verses and prose lines of a poem. All lists and masks have one element per such line.

    Attributes:
        poem: The source poem.
        positions: Each line's `pos` in the poem.
        cleaned: Each line without case, punctuation and editorial marks.
        folded: Each cleaned line with its spelling folded and each lacuna marked by `LACUNA`.
    """

    poem: Poem
    positions: list[int]
    cleaned: list[str]
    folded: list[str]

    @classmethod
    def from_poem(cls, poem: Poem) -> Witness:
        lines = poem.reading_lines
        cleaned = clean_verses([line.text for line in lines])
        with_lacunae = list(cleaned)
        for index, line in enumerate(lines):
            if _LACUNA_CORE.search(line.text):
                with_lacunae[index] = LACUNA.join(clean_verses(LACUNA_MARK.split(line.text)))
        folded = fold_spelling("\n".join(with_lacunae)).split("\n")[: len(lines)]
        return cls(poem, [line.pos for line in lines], cleaned, folded)

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def index_by_pos(self) -> dict[int, int]:
        return {pos: index for index, pos in enumerate(self.positions)}

    @cached_property
    def has_letters(self) -> Mask:
        return np.array([bool(text) for text in self.cleaned], bool)

    @cached_property
    def cleaned_with_numbers(self) -> dict[int, str]:
        """By their index, the lines with letters and digits, cleaned but with their numbers."""
        lines = self.poem.reading_lines
        if not _DIGIT.search("".join([line.text for line in lines])):
            return {}
        texts = {
            index: line.text
            for index, line in enumerate(lines)
            if self.cleaned[index] and _DIGIT.search(line.text)
        }
        return dict(zip(texts, clean_verses_with_numbers(list(texts.values())), strict=True))

    @cached_property
    def lengths(self) -> Indices:
        return np.fromiter(map(len, self.folded), np.int64, len(self))

    @cached_property
    def median_length(self) -> float:
        """The median length of the folded lines with letters, of which there must be one."""
        return float(np.median(self.lengths[self.has_letters]))

    @cached_property
    def is_repeated(self) -> Mask:
        counts = Counter(self.folded)
        return np.array([counts[text] > 1 for text in self.folded], bool)

    @cached_property
    def is_damaged(self) -> Mask:
        return np.array([LACUNA in text for text in self.folded], bool)


@dataclass
class EncodedLines:
    """Concatenated lines, as character codes below `ALPHABET_SIZE`.

    Attributes:
        codes: The code of each character, shape [character_count].
        offsets: The start of each line in `codes`, then the end, shape [line_count + 1].
    """

    codes: Indices
    offsets: Indices

    @cached_property
    def lengths(self) -> Indices:
        return np.diff(self.offsets)

    @cached_property
    def line_indices(self) -> Indices:
        """The index of the line that contains each character, shape [character_count]."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    def get_line(self, index: int) -> Indices:
        return self.codes[self.offsets[index] : self.offsets[index + 1]]


def encode_lines(*texts: Sequence[str]) -> list[EncodedLines]:
    """Encode the lines of several texts with one shared alphabet.

    If the texts have more distinct characters than `ALPHABET_SIZE`, some characters share a code.
    """
    packed_texts = list(map(pack_texts, texts))
    characters = np.concatenate([*(text.letters for text in packed_texts), to_code_points(LACUNA)])
    alphabet = np.flatnonzero(np.bincount(characters))
    letter_code_count = ALPHABET_SIZE - FIRST_LETTER_CODE
    code_table = np.zeros(alphabet[-1] + 1, np.int64)
    code_table[alphabet] = FIRST_LETTER_CODE + np.arange(len(alphabet)) % letter_code_count
    code_table[[ord(LACUNA), ord(" ")]] = LACUNA_CODE, SPACE_CODE
    return [EncodedLines(code_table[letters], offsets) for letters, offsets in packed_texts]


def compute_link_scores(a: Witness, b: Witness, rows: Indices, columns: Indices) -> Floats:
    """Return the similarity of each pair of cleaned lines, in which their numbers count.

    A number that starts only one of the two lines is a line number, and does not count.
    """
    scores = compute_lcs_similarities(a.cleaned, b.cleaned, rows, columns)
    numbered_a, numbered_b = a.cleaned_with_numbers, b.cleaned_with_numbers
    has_numbers = np.isin(rows, list(numbered_a)) | np.isin(columns, list(numbered_b))
    for index in np.flatnonzero(has_numbers).tolist():
        row, column = int(rows[index]), int(columns[index])
        texts = [numbered_a.get(row, a.cleaned[row]), numbered_b.get(column, b.cleaned[column])]
        matches = list(map(_LEADING_NUMBER.match, texts))
        if not all(matches):
            texts = [
                text[match.end() :] if match else text
                for text, match in zip(texts, matches, strict=True)
            ]
        scores[index] = Indel.normalized_similarity(*texts)
    return scores


def compute_lcs_similarities(a: list[str], b: list[str], rows: Indices, columns: Indices) -> Floats:
    """Return the similarity of each pair `a[rows[k]]`, `b[columns[k]]`, from 0 to 1.

    It is the fraction of both texts' characters that are in their longest common subsequence.
    """
    texts_a, texts_b = [a[i] for i in rows.tolist()], [b[j] for j in columns.tolist()]
    return process.cpdist(texts_a, texts_b, scorer=Indel.normalized_similarity, dtype=np.float64)
