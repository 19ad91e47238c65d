"""Verses against the same text written as prose, and lines that differ only in a number."""

import json
from pathlib import Path

import pytest

from mouvance.align.link import Corrections
from mouvance.align.pairwise import align_pair
from mouvance.align.tables.synopsis import synoptic_table

INPUT_DIRECTORY = Path(__file__).parents[1] / "inputs/collating"
VERSE_PATH, PROSE_PATH = (
    INPUT_DIRECTORY / f"verse-and-prose/{name}.txt" for name in ("verse", "prose")
)


def test_every_verse_is_linked_to_its_part_of_the_paragraph(run_align, parse_table):
    paragraph, paths = PROSE_PATH.read_text(), (str(VERSE_PATH), str(PROSE_PATH))
    rows = parse_table(run_align(*paths))
    parts = [paragraph[int(row["start"]) : int(row["end"])] for row in rows]
    assert parts == [row["text_b"] for row in rows] == VERSE_PATH.read_text().splitlines()
    assert '"#w1.2 #string-range(w2.1,31,19)"' in run_align(*paths, "--format", "tei")
    link = json.loads(run_align(*paths, "--format", "json"))["alignments"][0]["links"][1]
    assert (link["start"], link["end"], link["words_b"][0]) == (31, 50, "upon")


def test_sides_can_be_exchanged_and_the_paragraph_is_in_the_row_of_its_first_verse():
    alignment = align_pair(PROSE_PATH, VERSE_PATH)
    assert alignment.swap_sides() == align_pair(VERSE_PATH, PROSE_PATH)
    assert [link.kind for link in alignment.links] == ["split"] * 8
    assert all(synoptic_table([alignment.a, alignment.b], [alignment])[0])


def test_respelled_prose_with_omitted_and_moved_verses(make_poem, generate_verses):
    verses = generate_verses(90)
    copies = [text.replace("k", "ch").replace("u", "o") for text in verses]
    groups = [[*range(10), *range(15, 30)], [*range(70, 90), *range(30, 40)], [*range(40, 70)]]
    paragraphs = [" ".join(copies[index] for index in group) for group in groups]
    alignment = align_pair(make_poem(verses, "verse"), make_poem(paragraphs, "prose"))
    assert {(row["line_a"], row["line_b"], row["text_b"]) for row in alignment} == {
        (index + 1, pos, copies[index]) for pos, group in enumerate(groups, 1) for index in group
    }


def test_unrelated_prose_has_no_links(align_lines, generate_verses):
    assert align_lines(generate_verses(40), [" ".join(generate_verses(40, seed=1))]) == {}


def test_corrections_apply_to_the_verses_of_a_paragraph():
    corrections = Corrections(forced={(2, 1)}, forbidden={(5, 1)})
    alignment = align_pair(VERSE_PATH, PROSE_PATH, corrections=corrections)
    assert [link.a for link in alignment.links] == [1, 2, 3, 4, 6, 7, 8]
    assert (alignment.links[1].kind, alignment.spans[2, 1]) == ("forced", (1, 31, 50))


@pytest.mark.parametrize("names", ["AB", "CD"])
def test_lines_with_different_numerals_are_variants(names):
    (link,) = align_pair(*(INPUT_DIRECTORY / f"numerals/{name}.txt" for name in names)).links
    assert link.kind == "variant"
    assert link.score < 1


def test_numbers_that_start_both_lines_are_compared(align_lines):
    assert align_lines(["100 men rode out"], ["1000 men rode out"]) == {(1, 1): "variant"}
