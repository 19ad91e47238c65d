"""Reading annotated sentences from the Language Bank of Finland's VRT files of Agricola's works."""

import html
import re
from pathlib import Path

from ...errors import MouvanceError
from ..files import StrPath, read_lines
from ..sentences import LEMMA, MSD, NO_FEATURES, POS, Sentence, drop_empty_layers
from ..tokens import has_letter

DEFAULT_COLUMNS = ("word", "lemma", "pos", "nrm", "type", "mrp", "fun", "com", "tunit")

_COLUMN_COMMENT = re.compile(r"#vrt positional-attributes:(.*?)(?:-->|$)")
_BOOK_NAME = re.compile(r"agricola_[a-z]+")


def read_vrt(path: StrPath, encoding: str = "utf-8") -> list[Sentence]:
    """Read words with their modern lemmas (`nrm`) and tags. Foreign words are left unannotated.

    A sentence's document is the book named in its `text` tag, or else the book named in `path`, or
    else the file's stem.
    """
    sentences = []
    columns = list(DEFAULT_COLUMNS)
    tokens: list[tuple[str, ...]] = []
    book_names = _BOOK_NAME.findall(str(path))
    document = book_names[-1] if book_names else Path(path).stem
    # The appended end tag completes a last sentence that has none.
    for line_number, line in enumerate([*read_lines(path, encoding), "</sentence>"], 1):
        line = line.strip(" ")
        if comment_match := _COLUMN_COMMENT.search(line):
            columns = [name.rstrip("/") for name in comment_match[1].split()]
        elif line.startswith("<text") and (book_match := _BOOK_NAME.search(line)):
            document = book_match[0]
        elif line.startswith("</sentence") and tokens:
            sentences.append(Sentence.from_rows(tokens, (LEMMA, POS, MSD), document))
            tokens = []
        elif line.strip() and not line.startswith("<"):
            cells = dict(zip(columns, map(html.unescape, line.split("\t")), strict=False))
            lemma = cells.get("nrm" if "nrm" in columns else "lemma")
            if lemma is None or not cells.get("word"):
                raise MouvanceError(
                    f"{path}, line {line_number}: expected the tab-separated columns "
                    f"{' '.join(columns)}"
                )
            tokens.append(_build_token(cells, lemma))
    return drop_empty_layers(sentences)


def _build_token(cells: dict[str, str], lemma: str) -> tuple[str, ...]:
    """Return (form, lemma, part of speech, features)."""
    form = cells["word"]
    values = {column: cell for column, cell in cells.items() if cell != "_"}
    if values.get("type"):  # This column marks a word in another language.
        return form, "", "", ""
    if lemma in ("", "_"):
        lemma = "" if has_letter(form) else form
    pos = values.get("pos", "")
    features = values.get("mrp") or values.get("msd") or (NO_FEATURES if pos else "")
    return form, lemma, pos, features
