"""A real dashboard on loopback, and Chromium to use it."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE = 90_000
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="session")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory, free_port, wait_until):
    """The command, started outside the checkout. Its log must stay clean."""
    folder, port = tmp_path_factory.mktemp("server"), free_port()
    command = [Path(sys.executable).with_name("splitsize"), "--no-browser", "--port", str(port)]
    with (folder / "log").open("w") as log:
        environment = os.environ | {"SPLITSIZE_CACHE": str(folder)}
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)

    def listening():
        assert process.poll() is None, (folder / "log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_until(listening)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()
    said = (folder / "log").read_text()
    assert not any(word in said.lower() for word in ("traceback", "deprecat", "warning")), said


class Visitor:
    def __init__(self, context, address):
        self.page, self.requests = context.new_page(), []
        self.page.set_default_timeout(PATIENCE)
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(address)
        self.main = self.page.get_by_test_id("stMain")

    def sees(self, text):
        expect(self.main).to_contain_text(text)
        self.settle()

    def settle(self):
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        expect(self.page.locator('[data-stale="true"], [data-testid="stSkeleton"]')).to_have_count(0)

    def press(self, name):
        self.main.get_by_role("button", name=name).first.click()

    def upload(self, name, content, place=0):
        file = {"name": name, "mimeType": "text/plain", "buffer": content}
        self.page.locator("input[type=file]").nth(place).set_input_files(file)

    def upload_table(self, frame, name="data.csv"):
        self.upload(name, frame.to_csv(index=False).encode())
        self.sees("The first rows")

    def choose(self, label, option):
        box = self.main.get_by_role("combobox", name=label).first
        box.scroll_into_view_if_needed()
        self.page.wait_for_timeout(600)  # A list closes if the page is still scrolling or unfolding when it opens.
        box.click()
        self.page.get_by_role("option", name=option, exact=True).click()
        self.page.wait_for_timeout(300)
        self.settle()

    def study(self, frame, name="data.csv"):
        self.upload_table(frame, name)
        self.choose("Model", "Linear model")
        self.press("Run the study")

    def go_to(self, title):
        self.page.get_by_test_id("stSidebar").get_by_role("link", name=title).click()
        expect(self.page).to_have_title(f"{title} · splitsize")
        self.settle()

    def chart(self, name):
        chart = self.page.locator(f".st-key-{name} .js-plotly-plot")
        expect(chart.locator(".trace").first).to_be_attached()
        return chart

    def download(self, name):
        with self.page.expect_download() as download:
            self.press(name)
        return Path(download.value.path()).read_bytes()


@pytest.fixture
def visit(chromium, server):
    """Opens the dashboard as a new person, with cookies of their own."""
    contexts = []

    def start(address=server):
        contexts.append(chromium.new_context(viewport={"width": 1_280, "height": 900}))
        return Visitor(contexts[-1], address)

    yield start
    for context in contexts:
        context.close()


@pytest.fixture
def open_offline(chromium, tmp_path):
    """Opens a report from disk. Gives the page, and a list of all that it tried to fetch or failed at."""
    context = chromium.new_context(offline=True)

    def show(content):
        (path := tmp_path / "report.html").write_bytes(content)
        page, trouble = context.new_page(), []
        page.on("request", lambda request: request.url != path.as_uri() and trouble.append(request.url))
        page.on("pageerror", trouble.append)
        page.goto(path.as_uri())
        return page, trouble

    yield show
    context.close()
