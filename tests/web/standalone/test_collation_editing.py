"""The collation page shows the units of the table of readings, and its decisions reproduce them."""

import random

import lxml.etree
import pytest
from playwright.sync_api import expect

from mouvance.collation.aligner import collate
from mouvance.collation.apparatus.exports import write_collation
from mouvance.collation.apparatus.variation_units import find_places
from mouvance.collation.corrections import correct_collation
from mouvance.data.documents import Line, Poem
from mouvance.web.collation.page import render_collation

TEXTS = {
    "A": "the grey heron stands by the river and waits\n"
    "to day for a grey morning with its long beak",
    "B": "the ashen heron sits by the ryuer and waits\n"
    "today for a ashen morning with its very long bill",
    "C": "the grey heron stands by the river and waits\n"
    "today for a grey morning with its short neck",
}
# Steps through the variants once, and returns the kind and the readings that each stop shows.
LIST_STOPS_SCRIPT = """() => {
  const $ = (selector) => document.querySelector(selector);
  return Array.from({ length: parseInt($("#summary").textContent.replace(",", "")) }, () => {
    $("#next-variant").click();
    const rows = [...document.querySelectorAll("#readings tr")];
    const readings = rows.map((row) => [...row.children].map((cell) => cell.textContent));
    return [
      $("#readings h3").firstChild.textContent.toLowerCase(),
      readings.filter(([text]) => !["lost", "in a longer omission"].includes(text)),
    ];
  });
}"""
PRESS_KEYS_SCRIPT = """(pane, keys) => {
  for (const key of keys) pane.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
}"""


@pytest.fixture(scope="module")
def collation():
    return collate(TEXTS)


@pytest.fixture(scope="module")
def sapientia(real_data):
    return collate(sorted((real_data / "prose/sapientia").glob("*.txt")))


def apply_saved_corrections(page, collation):
    with page.expect_download() as download:
        page.click("#save")
    return correct_collation(collation, download.value.path())


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def list_readings(collation):
    return [[one.text for one in unit.readings] for unit in find_places(collation, spelling=False)]


def assert_stops_are_units(page, collation):
    """The page must have `spelling=0` and no base, and `collation` no long omission."""
    expected_stops = [
        [
            unit.kind,
            [
                [text or "nothing", " ".join(collation.witness_ids[index] for index in witnesses)]
                for _, text, witnesses in unit.readings
            ],
        ]
        for unit in find_places(collation, spelling=False)
        if unit.kind != "moved"
    ]
    assert sorted(page.evaluate(LIST_STOPS_SCRIPT)) == sorted(expected_stops)


def test_marks_merges_splits_and_lemmas_are_saved(open_page, collation):
    page = open_page(render_collation(collation))
    press_keys(page, "n", "s")
    expect(page.locator("#repeat-mark")).to_have_text("The same in 1 other row")
    press_keys(page, "e", "d", "v", "p", "j", "l")
    expect(page.locator("#readings tr")).to_have_text(
        ["sits by the ryuerB", "stands by the riverA C"]
    )
    corrected = apply_saved_corrections(page, collation)
    assert list_readings(corrected)[0] == ["sits by the ryuer", "stands by the river"]
    assert "ashen" not in str(list_readings(corrected))
    page.evaluate("localStorage.clear()")
    open_page(render_collation(corrected, spelling=False), "?again")
    assert_stops_are_units(page, corrected)
    page.click("#cell-4-1")
    page.keyboard.press("x")
    assert list_readings(apply_saved_corrections(page, collation))[:2] == [
        ["sits", "stands"],
        ["by the river", "by the ryuer"],
    ]
    press_keys(page, "z")
    page.click("#revert-unit")
    assert list_readings(apply_saved_corrections(page, collation))[0] == ["stands", "sits"]


def test_readings_of_different_lengths_can_be_spellings_and_word_division_a_variant(
    open_page, collation
):
    page = open_page(render_collation(collation), "#witness=B&word=17")
    page.keyboard.press("s")
    page.fill("#find input", "today")
    press_keys(page, "Enter", "v")
    readings = list_readings(apply_saved_corrections(page, collation))
    assert ["today", "to day"] in readings and "very" not in str(readings)


def test_random_decisions_give_the_same_units_in_python(open_page, collation):
    page, rng = open_page(render_collation(collation, spelling=False)), random.Random(0)
    for _ in range(3):
        keys = [
            key
            for _ in range(10)
            for key in (
                rng.choice("nnd"),
                rng.choice(["ArrowDown", "ArrowLeft", "n"]),
                *rng.sample("ssvvjxxle", 2),
            )
        ]
        page.locator("#table").evaluate(PRESS_KEYS_SCRIPT, keys)
        page.uncheck("#show-spelling")
        assert_stops_are_units(page, apply_saved_corrections(page, collation))


def test_unsaved_decisions_survive_a_nearby_edit_or_are_reported(
    open_page, page, tmp_path, collation
):
    open_page(render_collation(collation), "#witness=B&word=2")
    press_keys(page, "l", *["ArrowDown"] * 3, "o")

    def open_edited_page(file_name, old_text, new_text):
        edited = collate(TEXTS | {"B": TEXTS["B"].replace(old_text, new_text)})
        (tmp_path / file_name).write_text(render_collation(edited), encoding="utf-8")
        page.goto((tmp_path / file_name).as_uri())
        page.wait_for_selector("body[data-ready]")

    open_edited_page("second.html", "the ashen", "an ashen")
    expect(page.locator(".cell.corrected")).to_have_text(["by"])
    expect(page.locator(".cell.lemma")).to_contain_text(["ashen"])
    open_edited_page(
        "third.html", "the ashen heron sits by the ryuer and", "an ashen heron sits by the ryuer or"
    )
    expect(page.locator("#orphan-warning")).to_be_visible()


def test_shortcuts_work_after_choosing_a_base_and_after_find(open_page):
    page = open_page(
        render_collation(collate(dict(zip(["A", "N", "M"], TEXTS.values(), strict=True))))
    )
    page.focus("#base-witness")
    press_keys(page, "ArrowDown", "n", "m")
    expect(page.locator("#base-witness")).to_have_value("0")
    expect(page.locator("[aria-selected=true]")).to_have_text("ashen")
    page.keyboard.press("/")
    page.keyboard.type("the")
    press_keys(page, "Enter", "Enter", "n")
    expect(page.locator("#find input")).to_have_value("the")
    expect(page.locator("#cell-description")).to_contain_text("N, line 2, word 13")


def test_columns_fit_or_are_counted_and_can_be_hidden(open_page):
    def render_witnesses(count):
        lines = [Line(1, "incomprehensibilis sapientia dei", label="B04K1V2")]
        return render_collation(
            collate([Poem(f"pta001.pta-Ms{index}", lines) for index in range(count)])
        )

    page = open_page(render_witnesses(6))
    expect(page.get_by_role("columnheader", name="Ms5", exact=True)).to_be_in_viewport(ratio=1)
    expect(page.locator("#scroll-right")).to_be_hidden()
    expect(page.locator("#cell-0-5")).to_have_attribute("data-line", "B04K1V2")
    open_page(render_witnesses(12), "?more#base=pta001.pta-Ms2")
    expect(page.locator("#scroll-right")).to_contain_text("more")
    page.locator("#table").evaluate("(pane) => { pane.scrollLeft = 9999; }")
    for selector in ("#cell-0-2", "#cell-0-11", "#scroll-left"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)
    page.click("#witness-menu summary")
    page.click("#show-selected")
    page.get_by_role("checkbox", name="Ms7").check()
    page.wait_for_url(lambda url: "hide" in url and "Ms7" not in url)
    page.reload()
    expect(page.get_by_role("columnheader")).to_have_text(["Ms2", "Ms7"])


def test_page_has_no_local_path(cli, tmp_path):
    (tmp_path / "texts").mkdir()
    for name, text in TEXTS.items():
        (tmp_path / f"texts/{name}.txt").write_text(text)
    (tmp_path / "rules.tsv").write_text("ashen\tgrey\n")
    options = ["--base", tmp_path / "texts/B.txt", "--rules", tmp_path / "rules.tsv"]
    cli(*map(str, ["collate", tmp_path / "texts", *options, "-o", tmp_path / "out.html"]))
    html = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "collate texts --base B --rules rules.tsv" in html and tmp_path.name not in html


def test_moved_passage_has_its_extent_and_a_link_to_its_position(open_page):
    rng = random.Random(0)
    verses = [
        " ".join("".join(rng.choices("aeioklmnrst", k=7)) for _ in range(5)) for _ in range(40)
    ]
    reordered = [*verses[:5], *verses[8:30], *verses[5:8], *verses[30:]]
    texts = {"A": "\n".join(verses), "B": "\n".join(verses), "C": "\n".join(reordered)}
    page = open_page(render_collation(collate(texts)))
    page.keyboard.press("m")
    expect(page.locator("#move-description")).to_contain_text(
        "15 words (lines 28–30, from word 136)"
    )
    expect(page.locator("#rows > .selected-unit")).to_have_count(15)
    page.keyboard.press("g")
    expect(page.locator("[aria-selected=true]")).to_have_text(verses[29].split()[-1])
    page.keyboard.press("g")
    expect(page.locator("[aria-selected=true]")).to_have_text(verses[5].split()[0])
    page.select_option("#base-witness", label="C")
    page.keyboard.press("m")
    expect(page.locator("#move-description")).to_contain_text(
        "from word 26). A has it 111 rows earlier"
    )


@pytest.mark.parametrize(("word", "key"), [(1213, "Shift+ArrowUp"), (41, "Shift+ArrowDown")])
def test_moved_word_keeps_its_witness_order_on_page_and_in_tei(
    open_page, sapientia, tmp_path, word, key
):
    page = open_page(render_collation(sapientia), f"#witness=Gr314&word={word}")
    press_keys(page, key, key)
    reading = page.locator("#readings .selected-reading td").text_content()
    text = " ".join(sapientia.get_text(sapientia.witness_ids.index("Gr314")).split())
    assert reading in text and " " in reading
    nodes = page.locator("#graph g:has(title:text('Gr314')) text:not(.sigla)").all_text_contents()
    assert reading.lower() in " ".join(nodes).lower()
    write_collation(tmp_path / "apparatus.xml", apply_saved_corrections(page, sapientia))
    elements = lxml.etree.parse(tmp_path / "apparatus.xml").xpath("//*[contains(@wit, '#Gr314')]")
    assert reading in [" ".join("".join(element.itertext()).split()) for element in elements]


def test_each_unit_of_sapientia_is_one_stop(open_page, sapientia):
    page = open_page(render_collation(sapientia, base="An74", spelling=False))
    units = find_places(sapientia, "An74", spelling=False)
    units = [unit for unit in units if unit.kind not in ("lacuna", "moved")]
    expect(page.locator("#summary")).to_have_text(f"{len(units)} variation units")
    er16 = sapientia.witness_ids.index("Er16")
    omission = next(
        unit for unit in units if unit.kind == "omission" and unit.readings[1].witnesses == (er16,)
    )
    transposition = next(unit for unit in units if "considerat" in unit.readings[0].text)
    for unit in (omission, transposition):
        page.evaluate(f"location.hash = 'witness=An74&row={unit.rows.stop + 1}'")
        for _ in range(
            sum(unit.rows.start <= other.rows.start <= unit.rows.stop for other in units)
        ):
            page.keyboard.press("p")
            if unit.readings[0].text in page.locator("#readings td").first.text_content():
                break
        expect(page.locator("#readings td").first).to_contain_text(unit.readings[0].text)
        expect(page.locator("#rows > .selected-unit")).to_have_count(len(unit.rows))
