"""The model-labelled correspondences of 32 pairs of SKVR's runosongs with repeated passages.

`runosongs.json` has no text, only each poem's `volume/id` and the `pos` of lines. `3:2` links two
lines, and `9-12:19-22` links two runs line by line.

One pair is SKVR I2 828 and 830. The others were drawn at random from the similar poems of 40 to 110
verses in which both poems repeat verses. A language model labelled them by reading them, without
any method's links. A link joins the same verse in the same episode. A line is unjudged if the
wording or the episode leaves its counterpart in doubt. Settings are chosen on the split `dev` only.
"""

import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from ...data.corpus import read_poems
from ...data.datasets.downloads import fetch_dataset_files
from ...data.documents import Poem
from .gold import GoldAlignment, LinePair

_LABELS_PATH = Path(__file__).with_suffix(".json")


def load_runosong_alignments(is_selected: Callable[[str], bool]) -> Iterator[GoldAlignment]:
    """Yield the pairs whose name, such as `runosongs-test/ID--ID`, satisfies `is_selected`."""
    read_volume = cache(_read_volume)
    for labels in json.loads(_LABELS_PATH.read_text(encoding="utf-8")):
        (volume_a, id_a), (volume_b, id_b) = (labels[f"poem_{side}"].split("/") for side in "ab")
        group = f"runosongs-{labels['split']}"
        if is_selected(name := f"{group}/{id_a}--{id_b}"):
            yield GoldAlignment(
                name,
                read_volume(volume_a)[id_a],
                read_volume(volume_b)[id_b],
                _parse_links(labels["links"]),
                _parse_positions(labels["unjudged_a"]),
                _parse_positions(labels["unjudged_b"]),
                group,
            )


def _read_volume(volume: str) -> dict[str, Poem]:
    return {poem.id: poem for poem in read_poems(fetch_dataset_files(f"skvr/{volume}.xml"))}


def _parse_links(text: str) -> set[LinePair]:
    runs = (map(_parse_range, item.split(":")) for item in text.split())
    return {link for run_a, run_b in runs for link in zip(run_a, run_b, strict=True)}


def _parse_positions(text: str) -> set[int]:
    return {pos for item in text.split() for pos in _parse_range(item)}


def _parse_range(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)
