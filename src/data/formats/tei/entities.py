"""Resolving the named entities of HTML and of Menota, whose definitions are in external files."""

import re
from functools import cache
from html.entities import html5
from unicodedata import normalize

# Menota names a character after its base letter and its diacritics: &oslashacute; is ǿ.
_BASE_LETTERS = {
    **{f"{letters}lig": ligature for letters, ligature in zip(
        ("aa", "ae", "ao", "au", "av", "ay", "oe", "oo"), "ꜳæꜵꜷꜹꜽœꝏ", strict=True
    )},
    **{f"{letter}ins": insular for letter, insular in zip("fgrstv", "ꝼᵹꞃꞅꞇꝩ", strict=True)},
    **{f"{letter}scap": glyph for letter, glyph in zip("bdghlmnrst", "ʙᴅɢʜʟᴍɴʀꜱᴛ", strict=True)},
    "oslash": "ø", "thorn": "þ", "eth": "ð", "slong": "ſ", "rrot": "ꝛ", "drot": "ꝺ", "jnodot": "ȷ",
}  # fmt: skip
_DIACRITICS = {
    "acute": "\u0301", "dblac": "\u030b", "grave": "\u0300", "circ": "\u0302", "macr": "\u0304",
    "breve": "\u0306", "dotbl": "\u0323", "dot": "\u0307", "uml": "\u0308", "ring": "\u030a",
    "ogon": "\u0328", "curl": "\u1dce",
}  # fmt: skip
_SIGNS = {"et": "⁊", "bar": "\u0305", "combmacr": "\u0304", "combacute": "\u0301"}
_DIACRITIC_NAME = re.compile("|".join(_DIACRITICS))
_LETTER_NAME = re.compile(
    rf"((?i:{'|'.join(_BASE_LETTERS)})|[A-Za-z](?=.))((?:{_DIACRITIC_NAME.pattern})*)"
)


@cache
def resolve_standard_entity(name: str) -> str | None:
    """Return the text of the entity `&name;`, or None if neither HTML nor Menota defines it."""
    if text := html5.get(f"{name};") or _SIGNS.get(name):
        return text
    if not (match := _LETTER_NAME.fullmatch(name)):
        return None
    letter = _BASE_LETTERS.get(match[1].lower(), match[1])
    diacritics = "".join(map(_DIACRITICS.__getitem__, _DIACRITIC_NAME.findall(match[2])))
    return normalize("NFC", (letter.upper() if name[0].isupper() else letter) + diacritics)
