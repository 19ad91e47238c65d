"""Tabs of Chromium and of Firefox behind one interface, since their storage of file URLs differs.

Playwright cannot drive Firefox ESR, so Firefox is driven through WebDriver BiDi directly.
"""

import itertools
import json
import re
import shutil
import subprocess
import time

import pytest
from websockets.sync.client import connect

TIMEOUT_SECONDS = 60
POLL_INTERVAL_SECONDS = 0.05
FIREFOX_PREFERENCES = {
    # The preferences for automation would give all file URLs one storage, unlike a user's Firefox.
    "remote.prefs.recommended": "false",
    # These keep Firefox from contacting its own services.
    "network.dns.disabled": "true",
    "network.proxy.type": "0",
    "network.captive-portal-service.enabled": "false",
    "network.connectivity-service.enabled": "false",
    "datareporting.policy.dataSubmissionEnabled": "false",
    "browser.preonboarding.enabled": "false",
}


def wait_until(get_value):
    """Return the first true result of `get_value()`."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (value := get_value()):
        assert time.monotonic() < deadline, f"timed out after {TIMEOUT_SECONDS} s"
        time.sleep(POLL_INTERVAL_SECONDS)
    return value


class Tab:
    """An alignment page. A subclass has `navigate`, `evaluate` and `download_corrections`."""

    def open_file(self, path):
        self.evaluate("delete document.body?.dataset.ready")
        self.navigate(path.as_uri())
        wait_until(lambda: self.evaluate("document.body?.dataset.ready === ''"))

    def click(self, selector):
        self.evaluate(f"document.querySelector({selector!r}).click()")

    def decide_link(self, pos, decision):
        self.click(f"#line-0-{pos}")
        self.click(f"[data-decision={decision}]")

    def get_text(self, selector):
        """Return the text of an element, or "" if it is hidden."""
        element = f"document.querySelector({selector!r})"
        return self.evaluate(f"{element}.closest('[hidden]') ? '' : {element}.textContent")

    def wait_for_text(self, selector, text):
        wait_until(lambda: text in self.get_text(selector))


class ChromiumTab(Tab):
    def __init__(self, page, download_directory):
        self.page, self.download_directory = page, download_directory
        self.navigate, self.evaluate = page.goto, page.evaluate

    def download_corrections(self):
        with self.page.expect_download() as download:
            self.click("#save")
        path = self.download_directory / download.value.suggested_filename
        download.value.save_as(path)
        return path


class FirefoxTab(Tab):
    def __init__(self, send_command, download_directory):
        self.send_command, self.download_directory = send_command, download_directory
        self.context = send_command("browsingContext.create", type="window")["context"]

    def navigate(self, url):
        self.send_command(
            "browsingContext.navigate", context=self.context, url=url, wait="interactive"
        )

    def evaluate(self, expression):
        response = self.send_command(
            "script.evaluate",
            expression=expression,
            target={"context": self.context},
            awaitPromise=True,
            userActivation=True,
        )
        assert response["type"] == "success", response
        return response["result"].get("value")

    def download_corrections(self):
        earlier_paths = set(self.download_directory.iterdir())
        self.click("#save")

        def find_finished_download():
            paths = set(self.download_directory.iterdir()) - earlier_paths
            is_finished = all(path.suffix == ".tsv" and path.stat().st_size for path in paths)
            return is_finished and paths

        (path,) = wait_until(find_finished_download)
        return path


@pytest.fixture(scope="module")
def send_firefox_command(tmp_path_factory):
    """A function that sends a BiDi command to the Firefox on PATH, and returns its result."""
    executable_path = shutil.which("firefox") or shutil.which("firefox-esr")
    if not executable_path:
        pytest.skip("needs Firefox on PATH")
    profile_directory = tmp_path_factory.mktemp("firefox")
    preferences = (f'user_pref("{name}", {value});' for name, value in FIREFOX_PREFERENCES.items())
    (profile_directory / "user.js").write_text("\n".join(preferences))
    options = ["--headless", "--profile", profile_directory, "--remote-debugging-port", "0"]
    log_path = profile_directory / "output.log"
    with (
        log_path.open("w") as log_file,
        subprocess.Popen([executable_path, *options], stdout=log_file, stderr=log_file) as process,
    ):
        try:
            url_match = wait_until(lambda: re.search(r"(ws://\S+)\n", log_path.read_text()))
            with connect(f"{url_match[1]}/session", proxy=None, open_timeout=None) as connection:
                command_ids = itertools.count()

                def send_command(method, **params):
                    command = {"id": next(command_ids), "method": method, "params": params}
                    connection.send(json.dumps(command))
                    response = json.loads(connection.recv(TIMEOUT_SECONDS))
                    assert response["type"] == "success", response
                    return response["result"]

                send_command("session.new", capabilities={})
                yield send_command
        finally:
            process.terminate()


@pytest.fixture(params=["chromium", "firefox"])
def browser_name(request):
    return request.param


@pytest.fixture
def open_tab(request, browser_name, tmp_path):
    """A function that opens a file in a new tab. Downloads go to `tmp_path / "downloads"`."""
    download_directory = tmp_path / "downloads"
    download_directory.mkdir()
    tabs = []
    if browser_name == "firefox":
        send_command = request.getfixturevalue("send_firefox_command")
        behavior = {"type": "allowed", "destinationFolder": str(download_directory)}
        send_command("browser.setDownloadBehavior", downloadBehavior=behavior)

    def open_file(path):
        if browser_name == "firefox":
            tabs.append(FirefoxTab(send_command, download_directory))
        else:
            context = request.getfixturevalue("page").context
            tabs.append(ChromiumTab(context.new_page(), download_directory))
        tabs[-1].open_file(path)
        return tabs[-1]

    yield open_file
    for tab in tabs if browser_name == "firefox" else ():
        send_command("browsingContext.close", context=tab.context)
