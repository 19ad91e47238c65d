"""End-to-end tests of the pages in Chromium."""

import csv
import re

import pytest
from playwright.sync_api import expect

from mouvance.web.urls import build_url

expect.set_options(timeout=20_000)


def follow_link(page, link_name):
    with page.expect_navigation():
        page.get_by_role("link", name=link_name).first.click()


@pytest.mark.parametrize(("width", "color_scheme"), [(1280, "light"), (360, "dark")])
def test_every_view_fits_viewport_and_follows_color_scheme(
    page, server_url, view_urls, width, color_scheme
):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=color_scheme)
    for url in [*view_urls, "/search", "/passage", "/verse?nro=demo01&pos=1&why=3"]:
        assert page.goto(server_url + url).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= width, url
        red_channel = page.evaluate("getComputedStyle(document.body).color.match(/\\d+/)[0]")
        assert (int(red_channel) > 128) == (color_scheme == "dark"), url


def test_fuzzy_search_leads_to_map_filter_and_csv_download(page, server_url):
    page.goto(server_url)
    page.get_by_role("searchbox").fill("smoak is rising on the iland")
    page.keyboard.press("Enter")
    follow_link(page, "Smóke is rísing on the ísland,")
    expect(page.locator(".map circle").first).to_be_visible()
    assert page.locator(".map use").evaluate("element => element.getBBox().width") > 0
    with page.expect_navigation():
        page.locator(".map circle").first.click()
    expect(page.locator(".chips")).to_contain_text("place: Orrwick")
    with page.expect_download() as download:
        page.locator("#list").get_by_role("link", name="CSV").click()
    with download.value.path().open(encoding="utf-8") as file:
        assert [row["poem_id"] for row in csv.DictReader(file)] == ["demo01", "demo04"]
    follow_link(page, "place: Orrwick")
    with page.expect_navigation():
        page.locator(".timeline rect").last.click()
    expect(page.locator("#list")).to_contain_text("1 verse in 1 poem")


def test_search_form_applies_filters_and_exact_spelling_and_redirects_on_id(page, server_url):
    page.goto(f"{server_url}/search?q=smoake")
    page.get_by_text("Filter by place").click()
    page.get_by_label("Collector", exact=True).fill("Ashby")
    page.get_by_label("Leave out near-duplicates").check()
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("#list")).to_contain_text("4 verses in 2 poems")
    page.get_by_label("Exact spelling").check()
    page.get_by_role("button", name="Search").click()
    expect(page.locator("main")).to_contain_text("No verse or prose line has all of these words")
    page.get_by_role("searchbox").fill("demo09")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("The Harp of Herring Bone")


def test_mouse_selection_searches_for_passage(page, server_url):
    page.goto(f"{server_url}/poem?nro=demo01")
    first_box = page.locator("#l1 .verse").bounding_box()
    last_box = page.locator("#l4 .verse").bounding_box()
    page.mouse.move(first_box["x"] + 20, first_box["y"] + 12)
    page.mouse.down()
    page.mouse.move(last_box["x"] + 90, last_box["y"] + 12, steps=3)
    page.mouse.up()
    expect(page.locator("output")).to_have_text("5 passages in 5 poems")
    page.reload()
    expect(page.locator(".selected")).to_have_count(4)
    page.click("#l9 .line-number")
    page.click("#l12 .line-number", modifiers=["Shift"])
    expect(page).to_have_url(re.compile("start=9&end=12"))
    page.get_by_role("button", name="Find similar passages").click()
    expect(page.locator(".query-passage b")).to_have_count(4)
    follow_link(page, "Fewer results")
    expect(page.locator(".passage")).to_have_count(3)


def test_keyboard_selects_lines_and_opens_cluster(page, server_url):
    page.goto(f"{server_url}/poem?nro=demo01")
    page.locator(".byline a").last.focus()
    for key in ("Tab", "ArrowDown", "Escape"):
        page.keyboard.press(key)
    expect(page.locator(".selected")).to_have_count(0)
    for key in ("Shift+ArrowDown", "Shift+ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_contain_text("2–4")
    page.goto(f"{server_url}/poem?nro=demo01&start=2")
    page.locator(".byline a").last.focus()
    for key in ("Tab", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("Fire is burning on the headland.")


def test_similar_poem_marks_shared_verses_and_opens_comparison(page, server_url):
    page.goto(f"{server_url}/poem?nro=demo01")
    page.click("#l7 sup a")
    expect(page.locator(":target")).to_contain_text("malt and barley")
    follow_link(page, "Parts of it")
    page.hover(".similar-poems li")
    expect(page.locator(".previewed")).to_have_count(4)
    follow_link(page, "Mark the verses shared")
    expect(page.locator(".shared")).to_have_count(4)
    follow_link(page, "Compare with Smoke (a fragment)")
    expect(page.locator("tr.paired")).to_have_count(4)
    expect(page.locator("td mark").first).to_have_text("o")
    follow_link(page, "Swap sides")
    expect(page.locator(".byline")).to_contain_text("The right poem contains the left")
    follow_link(page, "Version views")
    expect(page.locator("body")).to_contain_text("Far too small")


def test_verse_page_explains_cluster_membership(page, server_url):
    page.goto(f"{server_url}/poem?nro=demo01")
    page.click("#l1 .cluster-bar")
    follow_link(page, "smoake is rysing on the iland")
    expect(page.locator(".explanation h2")).to_contain_text("Why these two are in one cluster")
    expect(page.locator(".explanation table")).to_contain_text("iland")
    follow_link(page, "Tight")
    expect(page.locator("[aria-current]")).to_contain_text("Tight")


def test_passage_form_searches_for_pasted_lines(page, server_url):
    page.goto(f"{server_url}/passage")
    page.fill("textarea", "All the seals came up to listen\nAll the gulls stood still in heaven")
    page.get_by_label("Minimum fraction of verses").fill("1")
    page.get_by_role("button", name="Find passages").click()
    expect(page.locator(".passage h3")).to_have_text(["The Herring Harp", "The Harp"])


def test_type_leads_to_synopsis_dendrogram_and_network(page, server_url):
    page.goto(server_url)
    follow_link(page, "Types")
    follow_link(page, "The smoke on the island")
    for checkbox in page.locator(".poem-list input").all()[:3]:
        checkbox.check()
    page.get_by_role("button", name="Compare the ticked poems").click()
    expect(page.locator("th")).to_have_count(3)
    page.get_by_text("lines only in this poem").click()
    expect(page.get_by_text("Mother, bring my shirt")).to_be_visible()
    page.get_by_label("Verses shared by at least").fill("3")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("tr.unpaired")).to_have_count(0)
    follow_link(page, "Their tree")
    page.locator(".dendrogram circle").first.click()
    expect(page.locator("table.poem-pair")).to_be_visible()
    page.goto(f"{server_url}/poemnet?nro=demo01")
    page.get_by_label("Maximum nodes").fill("2")
    page.get_by_role("button", name="Draw").click()
    expect(page.locator(".network a")).to_have_count(2)
    page.locator(".network .adjacent-node").click()
    expect(page.locator("h1")).to_contain_text("fair copy")


def test_next_link_opens_second_page(page, server_url):
    page.goto(f"{server_url}/verse?nro=row0&pos=1")
    follow_link(page, "Next")
    expect(page.locator(".occurrences li").first).to_contain_text("row50")


def test_long_poem_is_split_into_parts(page, server_url):
    page.goto(f"{server_url}/poem?nro=epic&start=2005")
    expect(page.locator("#poem-text .line")).to_have_count(10)
    follow_link(page, "1–2000")
    expect(page.locator("#poem-text .line")).to_have_count(2000)


def test_every_view_escapes_html(page, server_url, injection_text):
    urls = [
        build_url("/poem", nro=injection_text),
        build_url("/search", q=f"{injection_text} "[1:]),
        build_url("/verse", nro=injection_text, pos=1),
        build_url("/passage", lines=injection_text),
        build_url("/poemdiff", nro1=injection_text, nro2=injection_text),
        build_url("/multidiff", nro=[injection_text, "demo01"]),
        build_url("/poemlist", type=injection_text),
        build_url("/terms", facet="place"),
        build_url("/dendrogram", place=injection_text),
        build_url("/poemnet", nro=injection_text),
        build_url("/clustnet", nro=injection_text, pos=1),
    ]
    for url in urls:
        assert page.goto(server_url + url).ok
        assert page.locator("img, script:not([src])").count() == 0
        assert page.locator(".site-title").text_content() == injection_text


def test_filters_autocomplete_and_reset_on_back_navigation(page, server_url):
    page.goto(f"{server_url}/search?q=smoke")
    page.get_by_text("Filter by place").click()
    page.get_by_label("Place", exact=True).press_sequentially("orr")
    expect(page.locator("#place-names option")).to_have_attribute("value", "Orrwick")
    page.get_by_label("To year").fill("1900")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator(".chips a")).to_have_text(["place: Orrwick ×", "to: 1900 ×"])
    page.go_back()
    page.get_by_role("searchbox").fill("island")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("q=island"))
    expect(page.locator(".chips a")).to_have_count(0)


def test_overlap_strip_click_preserves_selection_and_scroll_position(page, server_url):
    page.set_viewport_size({"width": 1280, "height": 400})
    page.goto(f"{server_url}/poem?nro=demo01&start=13")
    expect(page.locator("#l13")).to_be_in_viewport()
    page.click("#l12 .line-number", modifiers=["Shift"])
    page.locator(".overlap-strip").first.scroll_into_view_if_needed()
    scroll_position = page.evaluate("scrollY")
    page.locator(".overlap-strip").first.click()
    expect(page).to_have_url(re.compile("with=.*start=12|start=12.*with="))
    expect(page.locator(".selected")).to_have_count(2)
    assert page.locator(".shared").count() > 4
    assert page.evaluate("scrollY") == scroll_position > 0
    page.click("#compared-poem a")
    expect(page.locator(".shared")).to_have_count(0)


def test_keyboard_opens_footnote_and_returns_to_its_line(page, server_url):
    page.goto(f"{server_url}/poem?nro=demo01")
    page.locator("#l1").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(":target")).to_contain_text("malt and barley")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#l7")).to_be_focused()


def test_dragging_line_numbers_selects_range_and_word_links_to_lemma(page, server_url):
    page.goto(f"{server_url}/poem?nro=demo01")
    page.locator("#l2 .line-number").drag_to(page.locator("#l5 .line-number"))
    expect(page).to_have_url(re.compile("start=2&end=5"))
    page.locator("#l1 .lemma-link").first.click()
    expect(page.locator("h1")).to_have_text("smoke")


def test_second_tap_extends_selection(browser, server_url):
    with browser.new_context(has_touch=True, viewport={"width": 360, "height": 700}) as context:
        page = context.new_page()
        page.goto(f"{server_url}/poem?nro=demo01")
        for position, expected_count in ((2, 1), (5, 4), (3, 1)):
            page.tap(f"#l{position} .line-number")
            expect(page.locator(".selected")).to_have_count(expected_count)


def test_heading_cannot_be_searched_as_passage(page, server_url):
    page.goto(f"{server_url}/poem?nro=demo05&start=5")
    expect(page.get_by_role("button", name="Find similar passages")).to_be_disabled()
    assert page.goto(f"{server_url}/passage?nro=demo05&start=5").ok
    expect(page.locator(".lead")).to_contain_text("contain no verse")


def test_wide_views_adapt_to_phone_viewport(page, server_url):
    page.set_viewport_size({"width": 360, "height": 400})
    page.goto(f"{server_url}/multidiff?nro=demo05,demo01,demo02,demo03")
    page.locator(".scroll-container").evaluate(
        "container => { container.scrollLeft = 300; container.scrollIntoView() }"
    )
    expect(page.locator("td:first-child:not(:empty)").first).to_be_in_viewport(ratio=0.9)
    page.goto(f"{server_url}/search?q=smoke")
    assert page.locator(".map").bounding_box()["y"] < page.locator("#list").bounding_box()["y"]
    for path, selector in (("/dendrogram", ".dendrogram"), ("/poemnet", ".network")):
        page.goto(f"{server_url}{path}?type=smoke")
        right_edge = page.locator(selector).evaluate("node => node.getBoundingClientRect().right")
        assert right_edge <= 360


def test_poem_page_loads_bundled_font(page, server_url):
    page.goto(f"{server_url}/poem?nro=demo01")
    font_statuses = page.evaluate(
        "document.fonts.ready.then(fonts => [...fonts].map(font => [font.family, font.status]))"
    )
    assert ["Mouvance Text", "loaded"] in font_statuses


@pytest.mark.parametrize("offset", [0.5, 2, 8])
def test_drag_from_the_start_of_a_word_selects_lines(page, server_url, offset):
    page.goto(f"{server_url}/poem?nro=demo01")
    # The later drags start inside the text selection of the earlier ones.
    for start, word_index, end in ((2, 0, 5), (3, 1, 4), (4, 0, 1), (3, 1, 3)):
        start_box = page.locator(f"#l{start} .lemma-link").nth(word_index).bounding_box()
        end_box = page.locator(f"#l{end} .lemma-link").nth(word_index).bounding_box()
        page.mouse.move(start_box["x"] + offset, start_box["y"] + 10)
        page.mouse.down()
        page.mouse.move(end_box["x"] + offset + 7, end_box["y"] + 10, steps=3)
        page.mouse.up()
        expect(page).to_have_url(re.compile(f"start={min(start, end)}&end={max(start, end)}"))
