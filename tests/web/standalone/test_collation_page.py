"""The collation page in a browser: navigation, moving words, and saving corrections."""

import json
import random
from pathlib import Path

import pytest
from playwright.sync_api import expect

from mouvance.collation.aligner import collate
from mouvance.collation.cell_states import CellState
from mouvance.collation.corrections import correct_collation
from mouvance.collation.model import compare_cells
from mouvance.data.documents import Line, Poem
from mouvance.web.collation.page import render_collation

TEXTS = {
    "B": "The white heron stands by the ryuer,\nand waits for <b>morning</b>",
    "A": "The grey heron stands by the river\nand waits for <b>morning</b>",
    "C": "The grey heron stands by the river\nand waits long for <b>morning</b>",
}
# Release d603253's page stored local-storage.json, and saved those moves as word-corrections.tsv.
RELEASE_FIXTURE_DIRECTORY = Path(__file__).parents[2] / "collation/word_corrections_format_1"


def collate_with_line_labels(texts):
    poems = []
    for witness_id, text in texts.items():
        lines = [
            Line(number, line, label=f"{witness_id}_7.{number}")
            for number, line in enumerate(text.split("\n"), 1)
        ]
        poems.append(Poem(witness_id, lines))
    return collate(poems)


@pytest.fixture(scope="module")
def collation():
    return collate_with_line_labels(TEXTS)


def download_corrections(page):
    with page.expect_download() as download:
        page.click("#save")
    return download.value.path()


def get_displayed_rows(page):
    return page.locator("#rows > div").evaluate_all(
        "(rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent))"
    )


def get_expected_rows(collation):
    return [
        [
            words[index].text if index >= 0 else ""
            for words, index in zip(collation.words, row, strict=True)
        ]
        for row in collation.table
    ]


def test_page_marks_variants_and_supports_navigation_and_search(open_page, collation):
    page = open_page(render_collation(collation))
    assert get_displayed_rows(page) == get_expected_rows(collation)
    state_classes = page.locator(".cell").evaluate_all(
        "(cells) => cells.map((cell) => cell.classList[1])"
    )
    expected_states = compare_cells(collation).classify_cells().ravel()
    assert state_classes == [CellState(state).name.lower() for state in expected_states]
    page.click("#next-variant")
    expect(page.locator("#readings tr")).to_have_text(["greyA C", "whiteB"])
    expect(page.locator("#graph rect.selected-unit")).to_have_count(2)
    expect(page.locator("#contexts .variant")).to_have_text(["white"])
    page.click("#next-variant")
    expect(page.locator("#cell-description")).to_have_text(
        "C, line 7.2, word 10 – a word that the majority lacks"
    )
    page.select_option("#base-witness", label="B")
    expect(page.locator(".cell.variant")).to_have_text(["grey", "grey", "long"])
    page.uncheck("#show-spelling")
    expect(page.locator(".cell.spelling")).to_have_count(0)
    for query, expected_word in (("7.2", "and"), ("riuer AND", "river")):
        page.fill("#find input", query)
        page.keyboard.press("Enter")
        expect(page.locator("[aria-selected=true]")).to_have_text(expected_word)
    page.wait_for_url("**word=7&base=B&spelling=0")
    page.reload()
    expect(page.locator("#cell-description")).to_contain_text("C, line 7.1, word 7")


def test_saved_corrections_reproduce_displayed_table(open_page, collation):
    page, rng = open_page(render_collation(collation)), random.Random(1)
    page.drag_and_drop("#cell-9-2", "#cell-10-2")
    assert get_displayed_rows(page)[9:11] == [["for", "for", "long"], ["", "", "for"]]
    page.click("#undo")
    assert get_displayed_rows(page) == get_expected_rows(collation)
    page.click("#cell-1-0")
    page.click("#cell-4-1", modifiers=["Shift"])
    assert get_displayed_rows(page)[4:6] == [["white", "by", "by"], ["by", "", ""]]
    for _ in range(3):
        for _ in range(15):
            page.keyboard.press(rng.choice(["ArrowDown", "ArrowUp", "ArrowLeft", "ArrowRight"]))
            page.keyboard.press(rng.choice(["Shift+ArrowDown", "Shift+ArrowUp", "o"]))
        corrected = correct_collation(collation, download_corrections(page))
        assert get_displayed_rows(page) == get_expected_rows(corrected)
    assert len(corrected.moves) > 5
    page.evaluate("localStorage.clear()")
    open_page(render_collation(corrected), "?again")
    assert get_displayed_rows(page) == get_expected_rows(corrected)


def test_moves_persist_across_tabs_edits_and_added_witnesses(open_page, collation):
    page = open_page(render_collation(collation), "#witness=B&word=2")
    second_tab = page.context.new_page()
    second_tab.goto(page.url.partition("#")[0] + "#witness=C&word=11")
    second_tab.wait_for_selector("body[data-ready]")
    page.keyboard.press("o")
    corrections_path = download_corrections(page)
    second_tab.keyboard.press("o")
    expect(page.locator("#save")).to_have_text("Save corrections (2) · 1 unsaved")
    edited = collate_with_line_labels(TEXTS | {"C": f"Listen {TEXTS['C']}", "D": TEXTS["A"]})
    open_page(render_collation(correct_collation(edited, corrections_path)), "?again")
    expect(page.locator(".cell.corrected")).to_have_text(["white", "for"])
    expect(page.locator(".cell.unsaved")).to_have_text(["for"])
    page.locator(".cell.corrected").first.click()
    page.click("#revert-move")
    assert ["white", "grey", "grey", "grey"] in get_displayed_rows(page)
    assert list(correct_collation(edited, download_corrections(page)).moves) == [(2, 11)]


def test_moves_in_released_local_storage_give_released_file(open_page):
    page = open_page(render_collation(collate(sorted(RELEASE_FIXTURE_DIRECTORY.glob("*.txt")))))
    items = json.loads((RELEASE_FIXTURE_DIRECTORY / "local-storage.json").read_bytes())
    page.evaluate("(items) => { Object.assign(localStorage, items); }", items)
    page.reload()
    expect(page.locator("#save")).to_have_text("Save corrections (5) · 5 unsaved")
    expected_file = (RELEASE_FIXTURE_DIRECTORY / "word-corrections.tsv").read_bytes()
    assert download_corrections(page).read_bytes() == expected_file


def test_align_writes_collation_page_for_many_witnesses(cli, open_page, page, tmp_path):
    rng = random.Random(0)
    words = ["".join(rng.choices("aeioklmnrst", k=7)) for _ in range(600)]
    reordered_words = [*words[:100], *words[130:400], *words[100:130], *words[400:]]
    (tmp_path / "texts").mkdir()
    for index in range(30):
        text = " ".join(words if index else reordered_words)
        (tmp_path / f"texts/{index:02}.txt").write_text(text)
    cli("align", "texts", "-o", "out.html")
    page.set_viewport_size({"width": 360, "height": 740})
    open_page((tmp_path / "out.html").read_text(encoding="utf-8"))
    assert page.locator(".cell").count() < 300
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.click("#next-moved")
    expect(page.locator(".cell.moved[aria-selected=true]")).to_have_text(words[100])
    box = page.locator("#overview").bounding_box()
    page.click("#overview", position={"x": box["width"] - 2, "y": box["height"] - 2})
    expect(page.locator("#cell-description")).to_contain_text("29, line 1, word 600")
    expect(page.locator("[aria-selected=true]")).to_be_in_viewport()
    expect(page.locator("#command")).to_have_text(
        "mouvance align texts --corrections word-corrections.tsv -o out.html"
    )
