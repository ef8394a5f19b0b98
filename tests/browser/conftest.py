"""A real dashboard on loopback, and Chromium to use it."""

import io
import json
import os
import shutil
import socket
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import TimeoutError as NoSuchElement
from playwright.sync_api import expect, sync_playwright
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

ROOT = Path(__file__).parents[2]
PATIENCE = 90_000
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
LOOPBACK_ONLY = ["--no-proxy-server", "--host-resolver-rules=MAP *.test 127.0.0.1"]
# Ends once the element has kept its place for a few frames.
STANDS_STILL = """async element => {
    const place = () => JSON.stringify(element.getBoundingClientRect())
    for (let frames = 0, before = place(); frames < 5; before = place()) {
        await new Promise(requestAnimationFrame)
        frames = place() === before ? frames + 1 : 0
    }
}"""
WAITING_FITS = """
import pathlib, time
from splitsize_core.models.learner import Learner

def fit(learner, problem, train, *rest, real_fit=Learner.fit):
    while len(train) > 100 and pathlib.Path(__file__).with_name("held").exists():
        time.sleep(0.05)
    return real_fit(learner, problem, train, *rest)

Learner.fit = fit
"""


@pytest.fixture(scope="session")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET, *LOOPBACK_ONLY])


@pytest.fixture(scope="session")
def listening(tmp_path_factory, wait_until):
    """Runs a command until the block ends, from when it listens on its port. Its log must stay clean."""

    @contextmanager
    def run(command, port, folder=None, **environment):
        folder = folder or tmp_path_factory.mktemp("server")
        with (folder / "log").open("w") as log:
            environment = os.environ | {"SPLITSIZE_CACHE": str(folder)} | environment
            process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)

        def listens():
            assert process.poll() is None, (folder / "log").read_text()
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        try:
            wait_until(listens)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
            process.wait()
        said = (folder / "log").read_text()
        assert not any(word in said.lower() for word in ("traceback", "deprecat", "warning")), said

    return run


@pytest.fixture(scope="session")
def dashboard(listening, free_port, tmp_path_factory):
    """The command, started outside the checkout, beside a user's script that has the name of our pages."""

    def run(*arguments, **environment):
        port, folder = free_port(), tmp_path_factory.mktemp("server")
        (folder / "pages.py").write_text("raise RuntimeError('the wrong pages were imported')")
        command = [Path(sys.executable).with_name("splitsize"), "--no-browser", "--port", str(port), *arguments]
        return listening(command, port, folder, **environment)

    return run


@pytest.fixture(scope="session")
def server(chromium, dashboard):
    with dashboard() as address:
        yield address


class Brake:
    """Keeps a run from finishing, so that a test that acts during the run does not race it.

    In a process that is started with `environment`, fits on over 100 rows wait while the block of `held` lasts.
    """

    def __init__(self, folder):
        (folder / "sitecustomize.py").write_text(WAITING_FITS)
        self.environment, self._flag = {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT)])}, folder / "held"

    @contextmanager
    def held(self):
        self._flag.touch()
        try:
            yield
        finally:
            self._flag.unlink()


@pytest.fixture(scope="session")
def brake(tmp_path_factory):
    return Brake(tmp_path_factory.mktemp("brake"))


@pytest.fixture(scope="session")
def server_with_brake(chromium, dashboard, brake):
    with dashboard(**brake.environment) as address:
        yield address


def _ends(how):
    def is_that_end(frame):
        message = ForwardMsg.FromString(frame)
        return message.HasField("script_finished") and message.script_finished == how

    return is_that_end


class Visitor:
    def __init__(self, context, address):
        self.page, self.requests = context.new_page(), []
        self.page.set_default_timeout(PATIENCE)
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: print("The page's script failed:", error.stack))
        self.page.on("websocket", lambda opened: setattr(self, "socket", opened))
        self.page.goto(address)
        self.main = self.page.get_by_test_id("stMain")

    def throttle(self):
        """From now on, the page's processor is four times slower."""
        self.page.context.new_cdp_session(self.page).send("Emulation.setCPUThrottlingRate", {"rate": 4})

    def sees(self, text):
        expect(self.main).to_contain_text(text)
        self.settle()

    def settle(self):
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        expect(self.page.locator('[data-stale="true"], [data-testid="stSkeleton"]')).to_have_count(0)

    def press(self, name):
        self.main.get_by_role("button", name=name).first.click()

    def upload(self, name, content):
        file = {"name": name, "mimeType": "text/plain", "buffer": content}
        self.page.locator("input[type=file]").first.set_input_files(file)

    def unfold(self, title):
        """By keyboard, because a click is lost if the page shifts between the press and the release."""
        heading = self.main.locator("summary", has_text=title)
        heading.press("Enter")
        expect(heading.locator("..")).to_have_attribute("open", "")

    def box(self, label):
        return self.main.get_by_label(label, exact=True)

    def enter(self, label, text):
        with self.answered():
            self.box(label).fill(text)
            self.box(label).press("Enter")

    @contextmanager
    def answered(self):
        """Waits until the server has drawn the page again, after what the block does."""
        with self.socket.expect_event("framereceived", _ends(ForwardMsg.FINISHED_SUCCESSFULLY), timeout=PATIENCE):
            yield
        self.stands_still(self.main)
        self.settle()

    def stands_still(self, element):
        element.evaluate(STANDS_STILL)

    def await_polls(self, count):
        for _ in range(count):
            poll = _ends(ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY)
            self.socket.wait_for_event("framereceived", poll, timeout=PATIENCE)

    def upload_table(self, frame, name="data.csv"):
        self.upload(name, frame.to_csv(index=False).encode())
        self.sees("The first rows")

    def picker(self, label):
        return self.main.get_by_role("combobox", name=label).first

    def choose(self, label, option, typed=None):
        if self.picker(label).input_value() == option:
            return  # Choosing it again sends nothing, so no answer would come.
        with self.answered():
            self.pick(label, option, typed, exact=True)

    def pick(self, label, option, typed=None, exact=False):
        """A list closes if the page scrolls or shifts while it opens, and is then opened again."""
        box = self.picker(label)
        for attempts_left in reversed(range(5)):
            box.scroll_into_view_if_needed()
            self.stands_still(box)
            box.click()
            if typed is not None:
                box.fill(typed)
            try:
                self.page.get_by_role("option", name=option, exact=exact).first.click(timeout=PATIENCE / 10)
                break
            except NoSuchElement:
                assert attempts_left, f'"{label}" does not offer "{option}"'

    def study(self, frame, name="data.csv"):
        self.upload_table(frame, name)
        self.choose("Model", "Linear model")
        self.press("Run the study")

    def finish(self, frame, name="data.csv"):
        self.study(frame, name)
        self.sees(f"{name}, {len(frame):,} rows: Linear model predicts")

    def second_tab(self):
        return Visitor(self.page.context, self.page.url)

    def saved(self):
        self.go_to("Report and files")
        return json.loads(self.download("Save the study"))

    def split(self):
        with zipfile.ZipFile(io.BytesIO(self.download("Download the split"))) as archive:
            return {name: archive.read(name).decode("utf-8-sig") for name in archive.namelist()}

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
def visit(chromium, request):
    """Opens the dashboard as a new person, with cookies of their own."""
    contexts = []

    def start(address=None, width=1_280, **options):
        contexts.append(chromium.new_context(viewport={"width": width, "height": 900}, **options))
        return Visitor(contexts[-1], address or request.getfixturevalue("server"))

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
        page.goto(path.as_uri(), timeout=PATIENCE)
        return page, trouble

    yield show
    context.close()
