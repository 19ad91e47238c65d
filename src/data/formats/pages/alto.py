"""Reading ALTO, versions 1 to 4, in any namespace."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from ...tokens import has_final_hyphen
from ..styled_text import StyledText
from .layout import (
    Box,
    Element,
    Page,
    TextLine,
    create_line,
    create_zone,
    get_image_name,
    join_words,
    sort_by_zone_number,
)

_STYLE_BY_FONT_STYLE = {
    "italics": "italic",
    **{style: style for style in ("underline", "superscript", "subscript", "smallcaps")},
}


def read_alto_pages(root: Element, path: Path) -> list[Page]:
    """Return the pages of a parsed ALTO file, of which there is usually one."""
    reader = _AltoReader(
        label_by_tag_id={
            tag.get("ID", ""): tag.get("LABEL") or tag.get("TYPE", "")
            for tag in root.iterfind("{*}Tags/*")
        },
        font_style_by_id={
            style.get("ID", ""): style.get("FONTSTYLE", "")
            for style in root.iterfind("{*}Styles/{*}TextStyle")
        },
        rank_by_id=_read_reading_order(root),
    )
    image_name = get_image_name(
        root.findtext("{*}Description/{*}sourceImageInformation/{*}fileName")
    )
    return [
        Page(path, reader.read_lines(page), True, image_name, page.get("PRINTED_IMG_NR", ""))
        for page in root.iterfind("{*}Layout/{*}Page")
    ]


@dataclass
class _AltoReader:
    """Holds the declarations that the pages of one file refer to."""

    label_by_tag_id: Mapping[str, str]
    font_style_by_id: Mapping[str, str]
    rank_by_id: Mapping[str, int]  # Each element's index in `ReadingOrder`.

    def read_lines(self, page: Element) -> list[TextLine]:
        element_by_line = {}
        for block in _follow_next_ids(list(page.iter("{*}TextBlock"))):
            zone = create_zone(self._iterate_zone_types(block), _read_box(block))
            for element in block.iterchildren("{*}TextLine"):
                content = self._read_content(element)
                line = create_line(content, self._list_tags(element), zone, _read_box(element))
                last_string = next(element.iterchildren("{*}String", reversed=True), None)
                if last_string is not None and last_string.get("SUBS_TYPE") == "HypPart1":
                    line.is_word_broken = True
                    line.whole_word = last_string.get("SUBS_CONTENT", "")
                element_by_line[line] = element
        if self.rank_by_id:
            return sorted(element_by_line, key=lambda line: self._get_rank(element_by_line[line]))
        return sort_by_zone_number(list(element_by_line))

    def _list_tags(self, element: Element) -> list[str]:
        tag_ids = element.get("TAGREFS", "").split()
        return [self.label_by_tag_id.get(tag_id, "") for tag_id in tag_ids]

    def _iterate_zone_types(self, block: Element) -> Iterator[str]:
        """Yield the types of `block` and of its containers, the outermost being a margin."""
        yield from self._list_tags(block)
        for container in block.iterancestors():
            name = etree.QName(container).localname
            if name == "Page":
                return
            yield from (*self._list_tags(container), container.get("TYPE", ""), name)

    def _get_rank(self, line: Element) -> int:
        """Return the rank of `line`, or else of its first word or its closest container."""
        ids = (element.get("ID", "") for element in (line, *line, *line.iterancestors()))
        ranks = (self.rank_by_id[key] for key in ids if key in self.rank_by_id)
        return next(ranks, len(self.rank_by_id))

    def _read_content(self, line: Element) -> StyledText:
        if line.find("{*}SP") is None:
            content = join_words(list(map(self._read_string, line.iterchildren("{*}String"))))
        else:
            content = StyledText()
            for child in line.iterchildren("{*}String", "{*}SP"):
                is_space = etree.QName(child).localname == "SP"
                content += StyledText(" ") if is_space else self._read_string(child)
        if line.find("{*}HYP") is None:
            return content
        # HYP's CONTENT is ignored, because programs also put a character code or nothing there.
        content = content[: len(content.text.rstrip())]
        return content if has_final_hyphen(content.text) else content + StyledText("-")

    def _read_string(self, string: Element) -> StyledText:
        font_styles = self._list_font_styles(string)
        if "strikethrough" in font_styles:
            return StyledText()
        is_abbreviation = string.get("SUBS_TYPE") == "Abbreviation"
        expansion = string.get("SUBS_CONTENT") if is_abbreviation else None
        word = StyledText(expansion or string.get("CONTENT", ""))
        for font_style in font_styles:
            if font_style in _STYLE_BY_FONT_STYLE:
                word = word.add_style(_STYLE_BY_FONT_STYLE[font_style])
        return word

    def _list_font_styles(self, string: Element) -> list[str]:
        """Return the STYLE of `string`, with the font style of the closest `TextStyle`."""
        font_styles = string.get("STYLE", "").split()
        if self.font_style_by_id:
            for element in (string, *string.iterancestors()):
                for style_id in element.get("STYLEREFS", "").split():
                    if style_id in self.font_style_by_id:
                        return font_styles + self.font_style_by_id[style_id].split()
        return font_styles


def _read_reading_order(root: Element) -> dict[str, int]:
    """Map each id to its rank. If there are alternative orders, the first one has priority."""
    references = root.iterfind("{*}ReadingOrder//{*}ElementRef")
    ids = dict.fromkeys(key for reference in references for key in reference.get("REF", "").split())
    return {key: rank for rank, key in enumerate(ids)}


def _follow_next_ids(blocks: list[Element]) -> list[Element]:
    """Return `blocks` with each one followed by the block that its IDNEXT names."""
    block_by_id = {block.get("ID", ""): block for block in blocks if block.get("ID")}
    next_blocks = {block: block_by_id.get(block.get("IDNEXT", "")) for block in blocks}
    successors = set(next_blocks.values())
    ordered_blocks: dict[Element, None] = {}
    for first_block in sorted(blocks, key=successors.__contains__):
        block: Element | None = first_block
        while block is not None and block not in ordered_blocks:
            ordered_blocks[block] = None
            block = next_blocks[block]
    return list(ordered_blocks)


def _read_box(element: Element) -> Box | None:
    try:
        left, top, width, height = (
            float(element.get(name, "")) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT")
        )
    except ValueError:  # The position is optional.
        return None
    return Box(left, top, left + width, top + height)
