"""Scrolling, searching, keyboard shortcuts and URL state in the version page."""

import re

import pytest
from playwright.sync_api import expect

from mouvance.data.documents import NOTE, Line, Mark, Poem
from mouvance.web.versions.page import render_versions


def test_panes_scroll_together_across_a_moved_passage(open_page, page_html, version_page):
    page = open_page(page_html)
    for side, center_line, pos_a, pos_b in ((0, 250, 250, 149), (1, 250, 151, 250)):
        page.locator(".pane").nth(side).evaluate(
            """(pane, fraction) =>
                 pane.scrollTo(0, fraction * pane.scrollHeight - pane.clientHeight / 2)""",
            center_line / 400,
        )
        version_page.wait_until_side_by_side(pos_a, pos_b)


def test_distant_view_highlights_moves_and_scrolls_on_click(open_page, page_html, version_page):
    page = open_page(page_html)
    orange_pixel_count = page.locator("#distant").evaluate(
        """(canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
             .filter((red, index, rgba) => index % 4 === 0 && red > rgba[index + 2] + 100).length"""
    )
    assert orange_pixel_count > 1000
    height = page.locator("#distant").bounding_box()["height"]
    page.click("#distant", position={"x": 15, "y": 10 + (height - 20) * 250 / 400})
    version_page.wait_until_side_by_side(250, 149)


def test_short_moved_passage_is_selected_by_click_or_button(
    open_page, version_page, make_poem, generate_lines
):
    a = generate_lines(3000)
    b = [*a[:1000], *a[1003:2000], *a[1000:1003], *a[2000:]]
    page = open_page(render_versions(make_poem(a, "A"), make_poem(b, "B")))
    height = page.locator("#distant").bounding_box()["height"]
    page.click("#distant", position={"x": 15, "y": 13 + (height - 20) / 3})
    assert version_page.get_selection() == ["1001", "1998"]
    page.locator(".pane").first.press("Home")
    page.click("#next-moved")
    assert version_page.get_selection() == ["1001", "1998"]


def test_filters_and_selection_are_restored_from_the_url(open_page, page_html, version_page):
    page = open_page(page_html)
    expect(page.locator("#summary")).to_have_text("399 links")
    page.locator("#min-score").fill("0.95")
    page.check("#show-echoes")
    expect(page.locator("#summary")).to_have_text("397 links, 2 echoes")
    page.click("#line-0-4")
    page.get_by_role("button", name="4–350 echo").click()
    version_page.wait_until_side_by_side(4, 350)
    page.wait_for_url(re.compile("a=4&b=350"))
    page.reload()
    expect(page.locator("#summary")).to_have_text("397 links, 2 echoes")
    expect(page.locator("#link-status")).to_contain_text("Echo")
    version_page.wait_until_side_by_side(4, 350)


def test_invalid_url_state_is_ignored_and_invalid_line_is_reported(
    open_page, page_html, version_page
):
    open_page(page_html, "#method=x&minimum=z&a=9999&at=q_")
    assert version_page.get_selection() == ["1", "1"]
    line_input = version_page.line_inputs.first
    line_input.fill("9999")
    assert line_input.evaluate("(input) => input.validationMessage") == "A has no line 9999."


def test_keyboard_moves_the_selection_and_toggles_decisions(open_page, page_html, version_page):
    page = open_page(page_html)
    page.locator(".pane").first.focus()
    for key, expected_selection in (
        ("ArrowDown", ["2", "2"]),
        ("n", ["8", "7"]),
        ("ArrowRight", ["8", "7"]),
        ("End", ["400", "399"]),
    ):
        page.keyboard.press(key)
        assert version_page.get_selection() == expected_selection
    expect(page.locator("#line-0-400")).to_be_in_viewport()
    for expected_label in ("Save corrections (1) · 1 unsaved", "Save corrections"):
        page.keyboard.press("r")
        expect(page.locator("#save")).to_have_text(expected_label)


def test_lines_are_found_by_label_number_and_text(open_page, version_page, witnesses):
    a, b = witnesses
    lines = [line._replace(label=f"A_{line.pos // 30}.{line.pos % 30:02}") for line in a.lines]
    page = open_page(render_versions(Poem("A", lines), b))
    for side, query, expected in ((0, "8.10", ["250", "149"]), (1, "20", ["21", "20"])):
        version_page.submit_line(side, query)
        assert version_page.get_selection() == expected
    for query, selections in (("1.5", [["35", "34"]]), ("Vp and, spoke", [["4", "4"]] * 2)):
        page.fill("#find input", query)
        for expected in selections:
            page.keyboard.press("Enter")
            assert version_page.get_selection() == expected
    expect(page.locator("#find output")).to_have_text("2 of 4")


def test_click_in_distant_view_selects_the_link_under_the_pointer(
    open_page, page_html, version_page
):
    page = open_page(page_html)
    box = page.locator("#distant").bounding_box()
    line_height = (box["height"] - 20) / 400
    # In the middle, the two exchanged passages cross, so they are clicked near the bars.
    for x, pos, expected_offset in ((box["width"] / 2, 50, -1), (24, 150, 99), (24, 250, -101)):
        page.click("#distant", position={"x": x, "y": 10 + (pos - 0.5) * line_height})
        pos_a, pos_b = map(int, version_page.get_selection())
        assert pos_a == pytest.approx(pos, abs=2)
        assert pos_b - pos_a == expected_offset
        version_page.wait_until_side_by_side(pos_a, pos_b)


def test_many_notes_and_a_long_line_leave_the_controls_in_view(open_page, generate_lines):
    paragraph = " ".join(generate_lines(60))
    marks = tuple(Mark(0, 0, NOTE, str(number)) for number in range(1, 99))
    footnotes = [f"#{number} a remark on the hand of the scribe" for number in range(1, 99)]
    a, b = (
        Poem(
            poem_id,
            [Line(1, paragraph, marks=marks)],
            footnotes=footnotes,
            footnote_marks={0: (Mark(5, 11, "italic"),)},
        )
        for poem_id in "AB"
    )
    page = open_page(render_versions(a, b))
    expect(page.locator("#line-0-1 .note")).to_have_text("1–98")
    expect(page.locator("#decision-buttons")).to_be_in_viewport(ratio=1)
    page.get_by_text("98 notes").first.click()
    expect(page.locator(".footnote .italic").first).to_have_text("remark")
    expect(page.locator("#decision-buttons")).to_be_in_viewport(ratio=1)
