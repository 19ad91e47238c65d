import random

import pytest

from mouvance.data.documents import Line, Poem
from mouvance.web.versions.page import render_versions

FORMULA = "then up and spoke the ferryman"


class VersionPage:
    """The operations that tests perform on the version page, which is open in `page`."""

    def __init__(self, page):
        self.page = page
        self.line_inputs = page.locator("#line-form input")

    def get_selection(self):
        """Return the line numbers that the two inputs of the close view display."""
        return [line_input.input_value() for line_input in self.line_inputs.all()]

    def submit_line(self, side, query):
        self.line_inputs.nth(side).fill(query)
        self.page.keyboard.press("Enter")

    def press_key_on_line(self, pos, key):
        self.page.click(f"#line-0-{pos}")
        self.page.keyboard.press(key)

    def download_file(self, selector):
        """Click the button `selector`, and return the path of the file that it downloads."""
        with self.page.expect_download() as download:
            self.page.click(selector)
        return download.value.path()

    def wait_until_side_by_side(self, pos_a, pos_b):
        self.page.wait_for_function(
            """(ids) => {
              const [topA, topB] = ids.map(
                (id) => document.getElementById(id)?.getBoundingClientRect().top,
              );
              return Math.abs(topA - topB) < 14 && topA > 0 && topA < innerHeight;
            }""",
            arg=[f"line-0-{pos_a}", f"line-1-{pos_b}"],
        )


@pytest.fixture
def version_page(page):
    return VersionPage(page)


@pytest.fixture(scope="session")
def generate_lines():
    """Return seeded lines of four two-syllable words."""

    def generate_texts(line_count):
        rng = random.Random(0)
        rimes = "a", "e", "i", "o", "un", "ar"
        syllables = [onset + rime for onset in "bdfhklmnrst" for rime in rimes]
        return [
            " ".join("".join(rng.sample(syllables, 2)) for _ in range(4)) for _ in range(line_count)
        ]

    return generate_texts


@pytest.fixture(scope="module")
def witnesses(generate_lines):
    """Lines 201 to 300 of A come after line 100 in B, which omits line 5 and replaces line 8."""
    a = generate_lines(400)
    a[1], a[3], a[350] = "the river ran heavy with snow", FORMULA, FORMULA
    b = [*a[:4], *a[5:100], *a[200:300], *a[100:200], *a[300:]]
    b[1], b[6] = "heuy the ryuer ran with snow", "quux wyx zygg"
    return [
        Poem(poem_id, [Line(pos, text) for pos, text in enumerate(texts, 1)])
        for poem_id, texts in (("A", a), ("B", b))
    ]


@pytest.fixture(scope="module")
def page_html(witnesses):
    return render_versions(*witnesses)
