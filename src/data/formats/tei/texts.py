"""Identifying the texts that a TEI file contains."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from ...files import StrPath
from .apparatus import Apparatus
from .hands import AppliedHands
from .names import XML_ID, Element, get_local_name


class TeiText(NamedTuple):
    """One text that can be read from a TEI document.

    Attributes:
        poem_id: The id of the resulting poem.
        source: The file's name, for messages.
        document: The `TEI` element, or the root of CollateX's output.
        apparatus: The index of the document's apparatus.
        witness_id: The witness to read, or None for the editor's text.
        applied_hands: The hands whose corrections are read, or None for all hands.
    """

    poem_id: str
    source: str
    document: Element
    apparatus: Apparatus
    witness_id: str | None = None
    applied_hands: AppliedHands = None


def is_collatex_output(root: Element) -> bool:
    return get_local_name(root) == "apparatus" and root.find("{*}app") is not None


def iterate_texts(root: Element, path: StrPath) -> Iterator[TeiText]:
    """Yield a file's text, each document of a `teiCorpus`, or each witness of CollateX's output."""
    stem = normalize("NFC", Path(path).stem)
    if is_collatex_output(root):
        yield from iterate_witness_texts(root, path)
    elif get_local_name(root) == "teiCorpus":
        for number, document in enumerate(root.iter("{*}TEI"), 1):
            poem_id = document.get(XML_ID) or f"{stem}-{number}"
            yield TeiText(poem_id, str(path), document, Apparatus(document))
    else:
        yield TeiText(stem, str(path), root, Apparatus(root))


def iterate_witness_texts(document: Element, path: StrPath) -> Iterator[TeiText]:
    apparatus = Apparatus(document)
    for witness_id in apparatus.witness_ids:
        yield TeiText(apparatus.get_siglum(witness_id), str(path), document, apparatus, witness_id)
