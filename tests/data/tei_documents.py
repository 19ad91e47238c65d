"""Building small TEI files for the reader's tests."""

from pathlib import Path

INPUT_DIRECTORY = Path(__file__).parents[1] / "inputs"
NAMESPACES = 'xmlns="http://www.tei-c.org/ns/1.0" xmlns:me="http://www.menota.org/ns/1.0"'


def write_tei(directory, body, header="", name="A", doctype=""):
    path = directory / f"{name}.xml"
    content = f"<teiHeader>{header}</teiHeader><text><body>{body}</body></text>"
    path.write_text(f"{doctype}<TEI {NAMESPACES}>{content}</TEI>", encoding="utf-8")
    return path


def join_texts_by_id(poems):
    return {poem.id: " ".join(line.text for line in poem.lines) for poem in poems}
