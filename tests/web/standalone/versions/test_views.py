"""What the version page displays, and the links that it downloads."""

import json
import re

import pytest
from playwright.sync_api import expect

from mouvance.align.corrections import read_corrections
from mouvance.align.pairwise import align_pair
from mouvance.align.tables.writers import write_links
from mouvance.data.documents import Line, Mark, Poem
from mouvance.models.fasttext import WordVectors
from mouvance.web.versions.page import render_alignments, render_versions


def test_close_view_shows_differences_graph_and_heat_map(open_page, page_html, version_page):
    page = open_page(page_html)
    page.click("#line-0-2")
    assert version_page.get_selection() == ["2", "2"]
    expect(page.locator("#selected-lines p").last).to_have_text("heuy the ryuer ran with snow")
    expect(page.locator("#selected-lines mark").first).to_be_visible()
    expect(page.locator("#variant-graph rect.shared")).to_have_count(4)
    expect(page.locator("#variant-graph .transposed")).to_have_count(1)
    expect(page.locator("#heat-map td")).to_have_count(36)
    expect(page.locator("#heat-map td.paired")).to_have_count(6)
    page.click("#line-0-5")
    expect(page.locator("#link-status")).to_contain_text("no link")
    expect(page.locator("#line-0-5")).to_have_class(re.compile("unlinked"))
    page.click('#ribbons [data-key="3 3"]')
    assert version_page.get_selection() == ["3", "3"]


@pytest.mark.usefixtures("require_pot")
def test_heat_map_shows_transport_only_for_the_paper_method(open_page, witnesses, make_poem):
    a, b = (make_poem([line.text for line in poem.lines[:30]], poem.id) for poem in witnesses)
    alignment = align_pair(a, b, "paper", vectors=WordVectors.train([a, b], dim=10, epochs=1))
    page = open_page(render_alignments([alignment]), "#a=4&b=4")
    expect(page.locator("#summary")).to_have_text(f"{len(alignment.links)} links")
    expect(page.locator("#heat-map")).to_contain_text("transport")
    expect(page.locator("#heat-map td.paired")).to_have_count(6)
    page.get_by_label("iteal").check()
    expect(page.locator("#summary")).to_have_text("28 links")
    expect(page.locator("#heat-map")).to_contain_text("spelling")


def test_markup_and_formulas_in_text_are_escaped(open_page, version_page, make_poem):
    texts = ["</script><img src=x> <b>bold</b>", '=SUM(1) "𐌰𐌱", u\u0366', "{{ 7 * 7 }}"]
    a, b = make_poem(texts, "<i>A</i>"), make_poem(texts, '=B"')
    page = open_page(render_versions(a, b), "#a=2")
    expect(page.locator(".pane").first.locator(".text")).to_have_text(texts)
    expect(page.locator("#selected-lines p").first).to_have_text(texts[1])
    expect(page.locator("img, h1 i")).to_have_count(0)
    page.keyboard.press("r")
    corrections = read_corrections(version_page.download_file("#save"), [a, b])
    assert corrections[a.id, b.id].forbidden == {(2, 2)}
    page.keyboard.press("r")
    page.click("#help-menu summary")
    csv_path = version_page.download_file("[data-format=csv]")
    assert '"\'=SUM(1) ""𐌰𐌱"", u' in csv_path.read_text(encoding="utf-8")
    json_path = version_page.download_file("[data-format=json]")
    assert json.loads(json_path.read_bytes())[1]["text_a"] == texts[1]


def test_downloaded_links_equal_the_command_output(open_page, version_page, witnesses, tmp_path):
    a, b = (
        Poem(poem.id, [line._replace(label=f"1.{line.pos}") for line in poem.lines[:9]])
        for poem in witnesses
    )
    alignment = align_pair(a, b)
    write_links(tmp_path / "links.json", [a, b], [alignment])
    page = open_page(render_alignments([alignment]))
    page.click("#help-menu summary")
    links = json.loads(version_page.download_file("[data-format=json]").read_bytes())
    assert links == json.loads((tmp_path / "links.json").read_bytes())
    assert links[0]["label_b"] == "1.1"


def test_empty_witness_is_displayed(open_page, make_poem):
    page = open_page(render_versions(make_poem([], "A"), make_poem(["one line"], "B")))
    expect(page.locator("#summary")).to_have_text("0 links")
    page.click("#line-1-1")
    expect(page.locator("#selected-lines p")).to_have_text("one line")


def test_page_fits_a_phone_and_supports_dark_mode(page, open_page, page_html):
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    open_page(page_html, "#a=2")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(27, 28, 29)")
    for selector in ("#distant", "#line-0-2", "#line-1-2", "#selected-lines"):
        expect(page.locator(selector)).to_be_in_viewport()


def test_long_text_from_the_command_renders_only_visible_lines(
    cli, open_page, version_page, generate_lines, tmp_path
):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text("\n".join(generate_lines(6000)))
    cli("align", "a.txt", "b.txt", "--echoes", "-o", "out.html")
    page = open_page((tmp_path / "out.html").read_text(encoding="utf-8"), "#b=5900")
    version_page.wait_until_side_by_side(5900, 5900)
    assert page.locator(".line").count() < 150
    expect(page.locator("#command")).to_have_text(
        "mouvance align a.txt b.txt --echoes --corrections corrections-a-b.tsv -o out.html"
    )


def test_manually_paired_lines_are_compared_by_words(open_page, make_poem):
    texts = ["the grey heron waits", "by a river, the heron flies"]
    page = open_page(render_versions(make_poem(texts, "A"), make_poem(texts, "B")), "#a=1&b=2")
    expect(page.locator("#selected-lines p").first.locator("mark")).to_have_text(["grey", "waits"])
    expect(page.locator("#variant-graph rect.shared")).to_have_count(2)


def test_paragraphs_are_compared_by_words(open_page, make_poem, generate_lines):
    words = " ".join(generate_lines(100)).split()
    a = make_poem([" ".join(words)], "A")
    b = make_poem([" ".join([*words[:200], "yz", *words[201:]])], "B")
    page = open_page(render_versions(a, b))
    expect(page.locator("#selected-lines mark")).to_have_text([words[200], "yz"])


def test_corpus_poem_shows_marks_footnotes_and_back_link(open_page, make_poem):
    marks = Mark(0, 4, "italic"), Mark(10, 10, "note", "1")
    a = Poem("a", [Line(1, "Vaka vanha laulaja", "L", "5", marks)], footnotes=["#1 Or vaha."])
    b = make_poem(["Vaka vanha lau[laja],"], "b")
    page = open_page(render_versions(a, b, [("Poem a", "poem?nro=a")]))
    expect(page.locator("#link-status")).to_contain_text("Identical")
    expect(page.locator("#selected-lines mark")).to_have_count(0)
    expect(page.locator("#selected-lines .italic")).to_have_text("Vaka")
    expect(page.locator("#selected-lines .footnote")).to_have_text("1 Or vaha.")
    expect(page.locator("nav a")).to_have_attribute("href", "poem?nro=a")


def test_link_by_position_is_marked_until_it_is_accepted(open_page, page_html):
    page = open_page(page_html, "#a=8")
    expect(page.locator(".ribbon.positional[data-key]")).to_have_attribute("data-key", "8 7")
    expect(page.locator("#link-status")).to_contain_text("linked by position alone")
    page.keyboard.press("a")
    expect(page.locator(".ribbon.positional[data-key]")).to_have_count(0)


def test_verse_is_compared_with_its_part_of_a_paragraph(
    open_page, version_page, generate_lines, make_poem
):
    verses = generate_lines(12)
    html = render_versions(make_poem(verses, "A"), make_poem([" ".join(verses)], "B"))
    page = open_page(html, "#a=5")
    expect(page.locator("#selected-lines .line-text")).to_have_text([verses[4]] * 2)
    page.click("#help-menu summary")
    rows = json.loads(version_page.download_file("[data-format=json]").read_bytes())
    assert [row["text_b"] for row in rows] == verses
    assert rows[1]["start"] == len(verses[0]) + 1
