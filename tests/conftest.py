import socket
import time

import numpy as np
import pandas as pd
import pytest

from splitsize_core import analyze
from splitsize_core.cli import main
from splitsize_core.models.learner import Learner

# These start browsers, clusters or other processes.
SLOW_FILES = ("tests/browser/", "tests/engine/test_cluster.py", "tests/test_machines.py")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks what `make test` leaves to `make test-all`."""
    seen = set()
    for item in items:
        function = item.nodeid.partition("[")[0]
        is_further_case = item.get_closest_marker("many_cases") and function in seen
        if is_further_case or item.nodeid.startswith(SLOW_FILES):
            item.add_marker("slow")
        seen.add(function)


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    """Every test starts with an empty cache of its own."""
    folder = tmp_path / "cache"
    monkeypatch.setenv("SPLITSIZE_CACHE", str(folder))
    return folder


def _made_up(rows=600, task="binary", seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": rng.normal(size=rows), "b": rng.normal(size=rows)}).round(4)
    frame["colour"] = rng.choice(["red", "green", "blue"], rows)
    signal = 1.5 * frame["a"] - frame["b"] + (frame["colour"] == "red") + rng.normal(size=rows)
    outcomes = {
        "binary": np.where(signal > 1, "yes", "no"),
        "multiclass": np.array(["low", "middle", "high"])[np.digitize(signal, [-0.7, 1.2])],
        "regression": signal.round(4),
    }
    return frame.assign(outcome=outcomes[task])


@pytest.fixture(scope="session")
def made_up():
    """Makes a table whose "outcome" depends on two numbers and a category."""
    return _made_up


@pytest.fixture(scope="session")
def quick():
    """Runs a small study of a linear model on "outcome"."""

    def run(data, target="outcome", **options):
        return analyze(data, target, **{"model": "linear", "grid": (0.25, 0.5, 1), "cache": False, "jobs": 1} | options)

    return run


@pytest.fixture(scope="session")
def study(made_up, quick):
    return quick(made_up(2_000))


@pytest.fixture
def fits(monkeypatch):
    """The training size of each fit that this process makes."""
    made, fit = [], Learner.fit

    def counted(learner, problem, train, held_out, seed):
        made.append(len(train))
        return fit(learner, problem, train, held_out, seed)

    monkeypatch.setattr(Learner, "fit", counted)
    return made


@pytest.fixture
def curve_fits(fits, monkeypatch):
    """As `fits`, in studies that make no refits without a column."""
    monkeypatch.setattr("splitsize_core.engine.scheduling.measure.remove_columns", lambda schedule: ((), []))
    return fits


@pytest.fixture
def command(capsys):
    """Runs the command in this process, and gives its exit code, output and errors."""

    def run(*arguments):
        code = main(list(map(str, arguments)))
        return code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def free_port():
    def find():
        with socket.create_server(("127.0.0.1", 0)) as server:
            return server.getsockname()[1]

    return find


@pytest.fixture(scope="session")
def wait_until():
    def wait(condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.02)

    return wait
