"""Parsing XML without network access or entity expansion, and making text valid in XML."""

import re
from pathlib import Path
from typing import Any

from lxml import etree

from ...errors import MouvanceError
from ..files import StrPath

_INVALID_XML_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _EmptyResolver(etree.Resolver):
    """Resolves every external DTD or entity to an empty string, so no other file is read."""

    def resolve(self, url: str, public_id: str, context: Any) -> Any:  # type: ignore[override]
        return self.resolve_string("", context)  # type: ignore[call-arg]


def parse_xml(path: StrPath) -> etree._Element:
    """Return the root element. Entities remain in the tree as nodes for the caller to resolve."""
    # Real corpora repeat xml:id values. With collect_ids=False, which allows that, libxml2
    # requests the external DTD, so a resolver has to intercept the request.
    parser = etree.XMLParser(resolve_entities=False, no_network=True, collect_ids=False)
    parser.resolvers.add(_EmptyResolver())
    try:
        return etree.fromstring(Path(path).read_bytes(), parser)
    except OSError as error:
        raise MouvanceError(f"{path}: {error.strerror or error}") from error
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in error.msg:
            raise MouvanceError(f"{path} nests XML elements more than 256 levels deep") from error
        raise MouvanceError(f"{path} is not well-formed XML: {error.msg}") from error


def replace_invalid_xml_characters(text: str) -> str:
    """Replace each character that XML 1.0 forbids with U+FFFD."""
    return _INVALID_XML_CHARACTER.sub("\ufffd", text)
