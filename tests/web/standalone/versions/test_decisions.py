"""Accepting and rejecting links in the version page, and saving those decisions."""

import re

import pytest
from playwright.sync_api import expect

from mouvance.align.corrections import read_corrections
from mouvance.align.link import Corrections
from mouvance.align.pairwise import align_pair
from mouvance.errors import MouvanceError
from mouvance.web.versions.page import render_alignments, render_versions


def render_with_corrections(poems, corrections_path):
    a, b = poems
    corrections = read_corrections(corrections_path, poems)[a.id, b.id]
    return render_alignments([align_pair(a, b, corrections=corrections)])


def test_decisions_are_saved_as_a_corrections_file(open_page, page_html, version_page, witnesses):
    page = open_page(page_html)
    page.click("#next-doubtful")
    assert version_page.get_selection() == ["8", "7"]
    page.get_by_role("button", name="Reject").click()
    page.click("#line-0-5")
    page.click("#line-1-7", modifiers=["Shift"])
    page.get_by_role("button", name="Accept").click()
    page.reload()
    expect(page.locator("#line-0-5")).to_contain_text("✓")
    corrections = read_corrections(version_page.download_file("#save"), witnesses)["A", "B"]
    assert corrections == Corrections({(5, 7)}, {(8, 7)})

    # A page that was generated with corrections saves them again, together with new decisions.
    open_page(render_alignments([align_pair(*witnesses, corrections=corrections)]), "?again")
    page.keyboard.press("a")
    corrections = read_corrections(version_page.download_file("#save"), witnesses)["A", "B"]
    assert corrections == Corrections({(5, 7), (1, 1)}, {(8, 7)})


def test_decisions_are_shared_between_tabs(open_page, page_html, version_page, witnesses):
    first_tab = open_page(page_html)
    second_tab = first_tab.context.new_page()
    second_tab.goto(first_tab.url)
    second_tab.wait_for_selector("body[data-ready]")
    for pos in (1, 2, 3):
        version_page.press_key_on_line(pos, "a")
    second_tab.click("#line-0-6")
    second_tab.keyboard.press("r")
    expect(first_tab.locator("#save")).to_contain_text("(4)")
    first_tab.reload()
    corrections = read_corrections(version_page.download_file("#save"), witnesses)["A", "B"]
    assert corrections == Corrections({(1, 1), (2, 2), (3, 3)}, {(6, 5)})
    expect(second_tab.locator("#save")).to_have_text("Save corrections (4)")


def test_unsaved_decisions_persist_across_realignment_and_edits(
    open_page, page_html, version_page, witnesses, make_poem
):
    page = open_page(page_html)
    for pos in (2, 3, 6):
        version_page.press_key_on_line(pos, "a")
    three_row_file = version_page.download_file("#save")
    version_page.press_key_on_line(10, "r")
    a, b = witnesses
    edited_a = make_poem(["a new first line", *(line.text for line in a.lines)], "A")
    for poems, pos in (([a, b], 10), ([edited_a, b], 11)):
        open_page(render_with_corrections(poems, three_row_file)).reload()
        expect(page.locator("#save")).to_have_text("Save corrections (4) · 1 unsaved")
        expect(page.locator(f"#line-0-{pos} .unsaved")).to_have_text("✕")


@pytest.mark.parametrize("edit", ["line added", "line respelled"])
def test_unsaved_decision_follows_its_line_through_an_edit(
    open_page, page_html, version_page, witnesses, make_poem, edit
):
    page = open_page(page_html)
    version_page.press_key_on_line(10, "r")
    texts = [line.text for line in witnesses[0].lines]
    edited_lines = ["an added line", texts[9]] if edit == "line added" else [f"{texts[9]}e"]
    edited_a = make_poem([*texts[:9], *edited_lines, *texts[10:]], "A")
    pos = 9 + len(edited_lines)
    open_page(render_versions(edited_a, witnesses[1]), f"?edited#a={pos}&b=9")
    expect(page.locator(f"#line-0-{pos} .unsaved")).to_have_text("✕")
    page.keyboard.press("r")
    page.reload()
    expect(page.locator("#save")).to_be_disabled()


def test_decision_that_no_longer_matches_is_offered_as_a_separate_file(
    open_page, page_html, version_page, witnesses, make_poem
):
    page = open_page(page_html)
    version_page.press_key_on_line(10, "r")
    texts = [line.text for line in witnesses[0].lines]
    edited_a = make_poem([*texts[:9], "one more", texts[9], "another", *texts[10:]], "A")
    edited_html = render_versions(edited_a, witnesses[1])
    open_page(edited_html, "?another-name").click("#dismiss-orphans")
    expect(page.locator("#orphan-warning")).to_be_hidden()
    open_page(edited_html)
    corrections = read_corrections(version_page.download_file("#save-orphans"), witnesses)
    assert corrections["A", "B"].forbidden == {(10, 9)}
    expect(page.locator("#orphan-warning")).to_be_hidden()


def test_saved_correction_identifies_one_occurrence_of_a_refrain(
    open_page, version_page, make_poem
):
    texts = ["one for the road", *["row and row"] * 6, "home at last"]
    b = make_poem(texts, "B")
    page = open_page(render_versions(make_poem(texts, "A"), b), "#a=4&b=4")
    page.keyboard.press("r")
    corrections_path = version_page.download_file("#save")
    with_title = make_poem(["a title", *texts], "A")
    assert read_corrections(corrections_path, [with_title, b])["A", "B"].forbidden == {(5, 4)}
    with_extra_refrain = make_poem([*texts[:3], *texts[2:]], "A")
    with pytest.raises(MouvanceError, match=r"A has changed.*is now ambiguous"):
        read_corrections(corrections_path, [with_extra_refrain, b])


def test_link_status_reflects_filters_decisions_and_conflicts(
    open_page, page_html, version_page, witnesses
):
    page = open_page(page_html, "#a=2&minimum=0.95")
    status, warning = page.locator("#link-status"), page.locator("#conflict-warning")
    expect(status).to_contain_text("the slider hides it")
    expect(page.locator("#line-0-2")).not_to_have_class(re.compile("unlinked"))
    page.locator("#min-score").fill("0")
    version_page.submit_line(0, "4")
    version_page.line_inputs.last.fill("350")
    page.click("#pair-lines")
    expect(status).to_contain_text("Echo")
    expect(warning).to_contain_text("Accepting this displaces the links 4–4 and 351–350")
    page.get_by_role("button", name="Accept").click()
    expect(status).to_have_text(re.compile("^Linked by you, unsaved(?!.*not a link)"))
    expect(page.locator("#summary")).to_have_text("398 links")
    page.get_by_role("button", name="4–4", exact=True).click()
    expect(status).to_contain_text("Displaced by your link 4–350")

    corrections_path = version_page.download_file("#save")
    open_page(render_with_corrections(witnesses, corrections_path), "?again#a=4&b=350")
    page.keyboard.press("a")
    expect(status).to_contain_text("Decision removed, unsaved")
    expect(page.locator("#line-0-4")).to_have_class(re.compile("unlinked"))
