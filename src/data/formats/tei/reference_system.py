"""Reading the citation scheme that a TEI header declares in `refsDecl`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lxml import etree

from .names import Element
from .references import DEFAULT_DELIMITER, Reference

_TEI_NAMESPACE = "http://www.tei-c.org/ns/1.0"
_CTS_XPATH = re.compile(r"\s*#xpath\((.*)\)\s*", re.DOTALL)
_CTS_PLACEHOLDER = re.compile(r"""@n\s*=\s*['"]\$\d+['"]""")
_CTS_LEVEL_END = re.compile(_CTS_PLACEHOLDER.pattern + r"[^\]]*\]")
_DESCENDANT_AXIS = re.compile(r"(?<=.)//(?![^\[]*\])")  # Not at the start or in a predicate.
# A string literal, or (in group 1) an element name that has no prefix.
_XPATH_NAME = re.compile(r"""'[^']*'|"[^"]*"|(?:^|(?<=[/\[|(])|(?<=::))([A-Za-z]\w*)(?![\w:(-])""")


def find_declared_references(document: Element) -> dict[Element, Reference]:
    """Return the elements that the header declares citable, by `citeStructure` or else by CTS.

    Return {} if there is no declaration, or if its XPath cannot be evaluated.
    """
    for declaration in document.iterfind("{*}teiHeader//{*}refsDecl"):
        with suppress(etree.XPathError):
            references = dict(_match_cite_structures(declaration, document))
            if references := references or dict(_match_cts_pattern(declaration, document)):
                return references
    return {}


def find_declared_units(document: Element) -> list[str]:
    """Return the units of the header's `refState` elements, from the largest to the smallest."""
    states = document.iterfind("{*}teiHeader//{*}refsDecl/{*}refState")
    return list(dict.fromkeys(state.get("unit", "").lower() for state in states))


def _match_cite_structures(
    declaration: Element, context: Element
) -> Iterator[tuple[Element, Reference]]:
    for structure in declaration.iterchildren("{*}citeStructure"):
        use, delimiter = structure.get("use", "@n"), structure.get("delim", DEFAULT_DELIMITER)
        for position, element in enumerate(_select([context], structure.get("match", "")), 1):
            number = str(position) if use == "position()" else _evaluate(element, f"string({use})")
            if number := " ".join(number.split()):
                yield element, Reference(number, delimiter)
            yield from _match_cite_structures(structure, element)


def _match_cts_pattern(
    declaration: Element, document: Element
) -> Iterator[tuple[Element, Reference]]:
    patterns = declaration.iterchildren("{*}cRefPattern")
    matches = (_CTS_XPATH.fullmatch(pattern.get("replacementPattern", "")) for pattern in patterns)
    paths = [match[1].replace("\\", "") for match in matches if match]
    path = max(paths, key=lambda path: path.count("$"), default="")
    elements = [document]
    start = 0
    for level_end in _CTS_LEVEL_END.finditer(path):
        steps = _CTS_PLACEHOLDER.sub("@n", path[start : level_end.end()])
        elements = _select(elements, f".{steps}" if start else steps)
        start = level_end.end()
        for element in elements:
            yield element, Reference(element.get("n", "").strip())


def _select(contexts: list[Element], path: str) -> list[Element]:
    """Return the elements that the XPath `path` selects from any of `contexts`.

    The parts between `//` are evaluated separately, because libxml2 takes quadratic time to merge
    the descendants of several nodes.
    """
    first_part, *parts = [path] if "|" in path or "(" in path else _DESCENDANT_AXIS.split(path)
    for part in (first_part, *(f".//{part}" for part in parts)):
        results = (_evaluate(context, part) for context in contexts)
        nodes = (node for result in results if isinstance(result, list) for node in result)
        contexts = list(dict.fromkeys(node for node in nodes if isinstance(node, Element)))
    return contexts


def _evaluate(context: Element, path: str) -> Any:
    """Evaluate the XPath `path`, in which unprefixed names are in the namespace of `context`."""
    if namespace := etree.QName(context).namespace:
        path = _XPATH_NAME.sub(lambda match: f"tei:{match[1]}" if match[1] else match[0], path)
    else:
        path = path.replace("tei:", "")
    return context.xpath(path, namespaces={"tei": namespace or _TEI_NAMESPACE})
