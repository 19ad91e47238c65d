import pytest


@pytest.fixture
def open_page(page, tmp_path):
    """Return a function that opens HTML from a file, with a query or fragment in the URL."""

    def load_html(html, url_suffix=""):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "page.html").as_uri() + url_suffix)
        page.wait_for_selector("body[data-ready]")
        return page

    return load_html
