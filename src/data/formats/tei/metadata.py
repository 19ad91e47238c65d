"""Reading the metadata of a text from its TEI header."""

from .names import Element
from .reading import TeiReader

# The header paths of each metadata field, in order of preference. The publication date of the
# edition is deliberately absent, because it is not the date of the text.
_HEADER_PATHS_BY_FIELD = {
    "title": ("titleStmt/title",),
    "author": ("titleStmt/author",),
    "editor": ("titleStmt/editor",),
    "settlement": ("msIdentifier/settlement",),
    "repository": ("msIdentifier/repository",),
    "shelfmark": ("msIdentifier/idno",),
    "date": (
        "origDate",
        "creation/date",
        "origin/date",
        "setting/date",
        "recording/date",
        "sourceDesc/date",
    ),
    "place": (
        "origPlace/placeName",
        "origPlace",
        *(
            f"{parent}/{child}"
            for parent in ("creation", "origin", "setting", "settingDesc")
            for child in ("settlement", "placeName", "name", "rs")
        ),
        "sourceDesc/pubPlace",
    ),
}
_DATE_ATTRIBUTES = ("when", "when-iso", "notBefore", "from", "notAfter")


def read_metadata(reader: TeiReader) -> dict[str, str]:
    document = reader.document
    # The source of a canonical text is a modern edition, whose imprint says nothing of its origin.
    is_canonical = document.find("{*}teiHeader//{*}refsDecl[@n='CTS']") is not None
    metadata = {}
    for field, header_paths in _HEADER_PATHS_BY_FIELD.items():
        paths = (path for path in header_paths if not (is_canonical and "sourceDesc" in path))
        queries = ("{*}teiHeader//{*}" + path.replace("/", "//{*}") for path in paths)
        for element in (element for query in queries for element in document.iterfind(query)):
            value = reader.extract_text(element)
            if field == "date":
                value = _add_date_attribute(value, element)
            if value:
                metadata[field] = value
                break
    return metadata


def _add_date_attribute(text: str, element: Element) -> str:
    """Append the date from an attribute if `text`, such as "s. xiv", does not contain its year."""
    attribute_date = next(filter(None, map(element.get, _DATE_ATTRIBUTES)), "")
    if attribute_date[:4] in text:
        return text
    return f"{text} ({attribute_date})" if text else attribute_date
