"""The dashboard without a browser."""

from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from pages.widgets import session

ROOT = Path(__file__).parents[2]


class Dashboard:
    def __init__(self):
        self.app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=90).run()

    @property
    def words(self):
        assert not self.app.exception
        kinds = ("text", "caption", "markdown", "error", "warning", "info")
        said = " ".join(element.value for kind in kinds for element in getattr(self.app, kind))
        return " ".join(said.replace("`", "").split())

    @property
    def workspace(self):
        state = self.app.session_state
        return session._workspaces().find_or_make(state[session._TOKEN], state[session._COOKIE])

    def find(self, label, kinds=("selectbox", "number_input", "text_input", "radio", "slider", "multiselect")):
        return next((each for kind in kinds for each in getattr(self.app, kind) if each.label.startswith(label)), None)

    def button(self, label):
        return self.find(label, ["button"])

    def set(self, label, value):
        self.find(label).set_value(value).run()
        return self

    def press(self, label):
        self.button(label).click().run()
        return self

    def go_to(self, name):
        self.app.switch_page("app.py" if name == "start" else f"pages/{name}.py").run()
        return self

    def upload(self, content, name="data.csv", page="start"):
        content = content if isinstance(content, bytes) else content.to_csv(index=False).encode()
        self.go_to(page).app.file_uploader[0].upload(name, content).run()
        return self.go_to("data") if page == "start" else self

    def finish(self):
        if (run := self.workspace.run) is not None:
            assert run.job.ended.wait(90)
        return self.go_to("answer")


@pytest.fixture
def dashboard():
    return Dashboard()
