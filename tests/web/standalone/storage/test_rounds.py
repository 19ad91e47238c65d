"""Decisions survive rounds of saving and regenerating, in Chromium and in Firefox."""

import shlex

import pytest

from mouvance.align.corrections import read_corrections
from mouvance.align.pairwise import align_pair
from mouvance.web.versions.page import render_alignments

TEXTS = [
    "the ferryman woke in the grey of the morning",
    "and carried his lantern down to the shore",
    "he heard from the island a woman calling",
    "as she had been calling the evening before",
    "he loosened the rope and he leaned on the water",
    "the river ran heavy with snow from the hill",
]
WARNING = "#missing-warning"


@pytest.fixture
def witnesses(make_poem):
    return [make_poem(TEXTS, "A"), make_poem(TEXTS, "B")]


@pytest.fixture
def write_page(witnesses, tmp_path):
    """A function that aligns the witnesses with a corrections file, and returns the page's path."""

    def write_html(corrections_path=None, name="page.html"):
        corrections = corrections_path and read_corrections(corrections_path, witnesses)["A", "B"]
        html = render_alignments([align_pair(*witnesses, corrections=corrections)])
        (tmp_path / name).write_text(html, encoding="utf-8")
        return tmp_path / name

    return write_html


@pytest.fixture
def read_decisions(witnesses):
    """A function that returns the forced and the forbidden line numbers of witness A."""

    def read_positions(path):
        corrections = read_corrections(path, witnesses)["A", "B"]
        return {pos for pos, _ in corrections.forced}, {pos for pos, _ in corrections.forbidden}

    return read_positions


def get_command_file(tab, selector):
    arguments = shlex.split(tab.get_text(selector))
    return arguments[arguments.index("--corrections") + 1]


def test_unsaved_decisions_reach_other_tabs_and_survive_a_reload(open_tab, write_page):
    first_tab, second_tab = open_tab(path := write_page()), open_tab(path)
    first_tab.decide_link(1, "force")
    second_tab.wait_for_text("#save", "(1) · 1 unsaved")
    second_tab.decide_link(2, "forbid")
    first_tab.wait_for_text("#save", "(2) · 2 unsaved")
    first_tab.open_file(write_page())
    assert first_tab.get_text("#save") == "Save corrections (2) · 2 unsaved"


def test_older_tab_saves_the_decisions_of_later_rounds(open_tab, write_page, read_decisions):
    tab = open_tab(write_page())
    tab.decide_link(1, "force")
    tab.decide_link(2, "force")
    older_tab = open_tab(path := write_page(tab.download_corrections()))
    tab.open_file(path)
    tab.decide_link(2, "forbid")
    tab.decide_link(3, "force")
    second_file = tab.download_corrections()
    with second_file.open("a") as file:  # A row that the editor adds in a text editor.
        file.write("5\t5\tforbid\tA\tB\n")
    tab.open_file(write_page(second_file))
    assert (tab.get_text("#save"), tab.get_text(WARNING)) == ("Save corrections (4)", "")

    older_tab.wait_for_text("#save", "(4)")
    older_tab.decide_link(6, "force")
    assert read_decisions(older_tab.download_corrections()) == ({1, 3, 6}, {2, 5})


@pytest.mark.parametrize("is_second_file_used", [False, True])
def test_outdated_file_is_reported_with_the_name_of_the_newest(
    open_tab, write_page, is_second_file_used
):
    tab = open_tab(write_page())
    tab.decide_link(1, "force")
    first_file = tab.download_corrections()
    assert get_command_file(tab, "#command") == first_file.name
    tab.open_file(write_page(first_file))
    tab.decide_link(2, "forbid")
    second_file = tab.download_corrections()
    assert second_file.name.startswith("corrections-A-B-2-")
    if is_second_file_used:
        tab.open_file(write_page(second_file))
        assert tab.get_text(WARNING) == ""

    tab.open_file(write_page(first_file))
    assert "generated without 1 saved decision" in tab.get_text(WARNING)
    tab.click("#line-0-2")
    assert "but not in this page’s corrections file" in tab.get_text("#link-status")
    assert get_command_file(tab, f"{WARNING} code") == second_file.name
    assert get_command_file(tab, "#command") == second_file.name
    tab.click("#discard-missing")
    tab.open_file(write_page(first_file))
    assert (tab.get_text("#save"), tab.get_text(WARNING)) == ("Save corrections (1)", "")


def test_value_that_was_edited_in_the_file_wins(open_tab, write_page, read_decisions):
    tab = open_tab(write_page())
    tab.decide_link(1, "force")
    path = tab.download_corrections()
    path.write_text(path.read_text().replace("force", "forbid"))
    tab.open_file(write_page(path))
    assert (tab.get_text("#save"), tab.get_text(WARNING)) == ("Save corrections (1)", "")
    assert read_decisions(tab.download_corrections()) == (set(), {1})


def test_unsaved_decision_is_in_a_page_of_another_name_or_stays_in_its_own(
    open_tab, write_page, browser_name
):
    tab = open_tab(write_page())
    tab.decide_link(1, "force")
    tab.open_file(write_page(name="other.html"))
    # Firefox gives each file its own storage.
    assert ("1 unsaved" in tab.get_text("#save")) == (browser_name == "chromium")
    tab.open_file(write_page())
    assert "1 unsaved" in tab.get_text("#save")
