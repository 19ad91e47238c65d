"""Read the verses of the Finnish Bibles of 1776 and 1938."""

import re
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from zipfile import ZipFile

from ....data.datasets.downloads import fetch_dataset_files
from ....data.files import read_lines

type VerseReference = tuple[int, int, int]  # The book's index, and the chapter and verse numbers.

OLD_TESTAMENT_BOOK_COUNT = 39
# Moves the Apocrypha, which the Bible of 1938 lacks, past the indices that both Bibles use.
APOCRYPHA_INDEX_OFFSET = 100
_CHAPTER_START_PATTERN = re.compile(r'<chapter n="(\d+)" osisID="(\w+)\.\d+" sID')
_MARKUP_PATTERN = re.compile(r"<(title|note)\b.*?</\1>|<[^>]*>")


def read_bible_1938() -> dict[VerseReference, str]:
    """Return each verse's text. The files' lemmas are not licensed for training and are ignored."""
    verses: dict[VerseReference, str] = defaultdict(str)
    for book, path in enumerate(fetch_dataset_files("bible-1938/[0-9]*")):
        for row in (line.split("\t") for line in read_lines(path)):
            match = re.search(r"(\d{3}):(\d{3})", row[0])
            if match and len(row) == 5 and row[3] != "VERSE":
                chapter, verse = map(int, match.groups())
                verses[book, chapter, verse] += row[-1].replace("␣", " ")
    return dict(verses)


def read_bible_1776() -> dict[VerseReference, str]:
    """Return each verse's text, without titles and notes."""
    (path,) = fetch_dataset_files("bible-1776/*.zip")
    verses = {}
    with ZipFile(path) as archive:
        for testament, first_book in (("ot", 0), ("nt", OLD_TESTAMENT_BOOK_COUNT)):
            book_indices: dict[str, int] = {}
            book = chapter = verse = 0
            for entry in _read_sword_entries(archive, testament):
                if chapter_start := _CHAPTER_START_PATTERN.search(entry):
                    chapter_number, book_id = chapter_start.groups()
                    book = book_indices.setdefault(book_id, len(book_indices))
                    is_apocryphal = book >= OLD_TESTAMENT_BOOK_COUNT
                    book += APOCRYPHA_INDEX_OFFSET if is_apocryphal else first_book
                    chapter, verse = int(chapter_number), 0
                elif text := _MARKUP_PATTERN.sub(" ", entry).strip():
                    verses[book, chapter, verse] = text
                verse += 1
    return verses


def extract_names(verses: Iterable[str]) -> set[str]:
    """Return, in lowercase, the words that are capitalized in mid-sentence and never lowercase."""
    text = " ".join(verses)
    capitalized_words = re.findall(r"(?<=[a-zäö,] )[A-ZÄÖ][a-zäö]+\b", text)
    lowercase_words = re.findall(r"\b[a-zäö]+", text)
    return set(map(str.lower, capitalized_words)).difference(lowercase_words)


def _read_sword_entries(archive: ZipFile, testament: str) -> Iterator[str]:
    """Yield the headings and verses of a SWORD zText module.

    The .bzz file holds compressed blocks, .bzs is the index of those blocks, and .bzv is the index
    of the entries within them.
    """
    block_index, entry_index, compressed_data = (
        archive.read(f"modules/texts/ztext/finbiblia/{testament}.{extension}")
        for extension in ("bzs", "bzv", "bzz")
    )
    blocks = [
        zlib.decompress(compressed_data[offset : offset + length])
        for offset, length, _ in struct.iter_unpack("<III", block_index)
    ]
    for block_number, offset, length in struct.iter_unpack("<IIH", entry_index):
        yield blocks[block_number][offset : offset + length].decode()
