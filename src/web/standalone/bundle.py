"""Bundling of a template, its scripts, its data and the fonts into one self-contained HTML file."""

import base64
import gzip
import hashlib
import json
import shlex
import string
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

from ...align.correction_anchors import MAX_QUOTATION_LENGTH, MIN_EDITED_SIMILARITY
from ...data.cleaning import clean_verse, fold_spelling
from ...data.documents import Poem
from ...data.files import StrPath, is_standard_stream, shorten_paths

type BackLinks = Sequence[tuple[str, str]]  # The text and URL of each link that leaves the page.

_WEB_DIRECTORY = Path(__file__).parent.parent
_FONT_FILES = {"Mouvance Text": "text.woff2", "Mouvance Medieval": "medieval.woff2"}
_SHARED_SCRIPTS = (
    "dom.js",
    "data.js",
    "search.js",
    "lcs.js",
    "anchors.js",
    "storage.js",
    "corrections_file.js",
    "decisions.js",
)
_GZIP_LEVEL = 4


def render_page(
    page_name: str, script_names: Sequence[str], data: dict[str, Any], **context: Any
) -> str:
    """Render the template `PAGE_NAME/PAGE_NAME.html` with the variables in `context`.

    The shared scripts and `script_names`, which are in the template's directory, are concatenated
    into one JavaScript module. That module can read `data` as a top-level constant.
    """
    data = data | {
        "maxQuoteLength": MAX_QUOTATION_LENGTH,
        "minEditedSimilarity": MIN_EDITED_SIMILARITY,
        "decisionsDigest": _hash_decisions(data["decisions"]),
    }
    data_json = json.dumps(data, separators=(",", ":"))
    script_paths = [
        *(f"standalone/{name}" for name in _SHARED_SCRIPTS),
        *(f"{page_name}/{name}" for name in script_names),
    ]
    style_paths = ["standalone/standalone.css", f"{page_name}/{page_name}.css"]
    template = _get_template_environment().get_template(f"{page_name}/{page_name}.html")
    return template.render(
        data=base64.b64encode(gzip.compress(data_json.encode(), _GZIP_LEVEL, mtime=0)).decode(),
        fonts={family: _read_font_base64(name) for family, name in _FONT_FILES.items()},
        style="".join(map(_read_asset, style_paths)),
        script="\n".join(map(_read_asset, script_paths)),
        **context,
    )


def build_character_folds(poems: Iterable[Poem]) -> dict[str, str]:
    """Map each character to its folded form, so that search ignores what the aligner ignores."""
    characters = set(string.printable).union(*(line.text for poem in poems for line in poem.lines))
    return {
        character: character if character.isdigit() else fold_spelling(clean_verse(character))
        for character in sorted(characters)
    }


def get_display_name(poem: Poem, back_links: BackLinks) -> str:
    """Return `poem`'s title in the corpus browser, whose pages have `back_links`, or else its id.

    Outside a corpus the witnesses are of one work, and so have the same title.
    """
    return poem.metadata.get("title", poem.id) if back_links else poem.id


def infer_command(command_name: str, poems: Sequence[Poem]) -> list[str]:
    """Return the command line that reads `poems`, as far as their sources and ids determine it."""
    file_names = [Path(poem.source).name for poem in poems]
    if all(Path(name).stem == poem.id for name, poem in zip(file_names, poems, strict=True)):
        return ["mouvance", command_name, *file_names]
    inputs = dict.fromkeys(name or "CORPUS" for name in file_names)
    poem_options = [argument for poem in poems for argument in ("--poem", poem.id)]
    return ["mouvance", command_name, *inputs, *poem_options]


def format_rebuild_command(
    command: Sequence[str], corrections_file: str, output_path: StrPath | None
) -> str:
    """Return the shell command that regenerates the page with the saved `corrections_file`.

    The page's script replaces that name with the name of the file that it downloads.
    """
    page_path = (
        "page.html" if is_standard_stream(output_path) else shorten_paths([output_path or ""])[0]
    )
    return shlex.join([*command, "--corrections", corrections_file, "-o", page_path])


def _hash_decisions(decisions: list[Any]) -> str:
    """Return a digest of `decisions`. Browsers store it, so its definition must not change."""
    return hashlib.sha256(json.dumps(decisions).encode()).hexdigest()[:16]


@cache
def _read_font_base64(file_name: str) -> str:
    return base64.b64encode((_WEB_DIRECTORY / "static/fonts" / file_name).read_bytes()).decode()


@cache
def _read_asset(relative_path: str) -> str:
    return (_WEB_DIRECTORY / relative_path).read_text(encoding="utf-8")


@cache
def _get_template_environment() -> Environment:
    return Environment(loader=FileSystemLoader(_WEB_DIRECTORY), autoescape=True)
