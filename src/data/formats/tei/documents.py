"""Converting the documents of a TEI file to poems, with the metadata from their headers."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ....errors import MouvanceError
from ...documents import MANUSCRIPT_FIELD, Poem
from ...files import StrPath
from .apparatus import Apparatus
from .hands import SCRIBE, AppliedHands, build_siglum_suffixes, sort_hands
from .metadata import read_metadata
from .names import Element, get_local_name, has_text
from .reading import TeiReader
from .sections import select_sections
from .texts import TeiText, is_collatex_output, iterate_texts, iterate_witness_texts

_WORD = re.compile(r"\w+")


def is_tei(root: Element) -> bool:
    return (
        is_collatex_output(root)
        or root.find("{*}teiHeader") is not None
        or root.find(".//{*}text/{*}body") is not None
    )


def read_tei_poems(root: Element, path: StrPath) -> list[Poem]:
    """Return one poem for a TEI file, or one per document of a `teiCorpus`."""
    return [_read_text(text) for text in iterate_texts(root, path)]


def read_tei_witnesses(root: Element, path: StrPath, split_hands: bool = False) -> list[Poem]:
    """Return the text of each witness in the file's apparatus. A `teiCorpus` has none."""
    if get_local_name(root) == "teiCorpus":
        return []
    witnesses = []
    for text in iterate_witness_texts(root, path):
        poem = _read_text(text)
        witnesses += _split_by_hand(poem, text) if split_hands else [poem]
    return witnesses


def split_tei_witness(poem: Poem, root: Element) -> list[Poem]:
    """Return the states of `poem`, which was read from `root`, before and after each corrector."""
    if get_local_name(root) == "teiCorpus" or is_collatex_output(root) or not is_tei(root):
        return [poem]
    return _split_by_hand(poem, TeiText(poem.id, poem.source, root, Apparatus(root)))


def read_document(reader: TeiReader) -> Poem:
    """Read the first non-empty `text` or `sourceDoc` of the reader's document as a poem."""
    document = reader.document
    text_elements = [*document.findall("{*}text"), *document.findall("{*}sourceDoc")]
    if is_collatex_output(document):
        text_elements = [document]
    if not text_elements:
        raise MouvanceError(f"{reader.source}: found no TEI <text> in <{get_local_name(document)}>")
    sections = select_sections(next(filter(has_text, text_elements), text_elements[0]))
    lines = reader.read_lines(sections)
    notices = tuple(_build_notices(reader, sections.skipped_names))
    metadata = read_metadata(reader)
    return Poem(reader.poem_id, lines, reader.source, metadata, reader.footnotes, notices=notices)


def _read_text(text: TeiText, applied_hands: AppliedHands = None) -> Poem:
    return read_document(TeiReader(text._replace(applied_hands=applied_hands)))


def _split_by_hand(poem: Poem, text: TeiText) -> list[Poem]:
    """Return `poem` before correction, and after each hand that changes a word; or else [poem]."""
    hands = sort_hands(
        text.apparatus.hands.find_correctors() | text.apparatus.find_correctors(text.witness_id)
    )
    if not hands:
        return [poem]
    states = [_read_text(text, ())]
    previous_words = _list_words(states[0])
    effective_hands = []
    for hand_count, hand in enumerate(hands, 1):
        state = _read_text(text, hands[:hand_count])
        if (words := _list_words(state)) != previous_words:
            states.append(state)
            effective_hands.append(hand)
            previous_words = words
    if not effective_hands:
        return [poem]
    suffixes = ["*", *build_siglum_suffixes(effective_hands)]
    return [
        replace(
            state,
            id=poem.id + suffix,
            metadata=state.metadata | {MANUSCRIPT_FIELD: poem.id, "hand": hand or "scribe"},
        )
        for state, suffix, hand in zip(states, suffixes, [SCRIBE, *effective_hands], strict=True)
    ]


def _list_words(poem: Poem) -> list[str]:
    return _WORD.findall(" ".join(line.text for line in poem.reading_lines))


def _build_notices(reader: TeiReader, skipped_sections: list[str]) -> Iterator[str]:
    apparatus = reader.apparatus
    skipped_names = dict.fromkeys([*skipped_sections, *reader.skipped_names])
    if reader.witness_id is None and apparatus.witness_ids:
        skipped_names["variant readings"] = None
    for name in skipped_names:
        yield f"skipped the {name}"
    if reader.witness_id is not None and apparatus.uncited_ids:
        sigla = ", ".join(map(apparatus.get_siglum, apparatus.uncited_ids))
        yield f"skipped the witnesses that no reading cites: {sigla}"
    if reader.applied_hands is None:
        hands = apparatus.hands.find_named_correctors() | apparatus.find_correctors(
            reader.witness_id
        )
        if hands := hands - {SCRIBE}:
            yield f"the text includes the corrections by {', '.join(sort_hands(hands))}"
