"""Other people's machines, simulated: no OpenMP, Windows code pages, a full disk, and Ctrl-C."""

import io
import os
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from splitsize_core.models.built_in import xgboost_trouble

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and /dev/full")

ROOT = Path(__file__).parents[1]
STUDY = ("analyze", "data.csv", "--target", "outcome", "--grid", "0.5,1")
# A suite that is started in the background inherits SIGINT as ignored, unlike a command in a terminal.
AS_IN_A_TERMINAL = "import signal, sys, time; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
MAIN = "\nfrom splitsize_core.cli import main; sys.exit(main())"
ENDLESS_FITS = """
from splitsize_core.models.learner import Learner
Learner.fit = lambda *_: (print("waiting", flush=True), time.sleep(600))
"""
ENDLESS_IMPORT = """
class Slow:
    def find_spec(self, name, *_):
        if name == "numpy":
            print("waiting", flush=True)
            time.sleep(600)
sys.meta_path.insert(0, Slow())
"""


@pytest.fixture(autouse=True)
def data(made_up, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    made_up().to_csv("data.csv", index=False)


def start(script, *arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen([sys.executable, "-c", AS_IN_A_TERMINAL + script, *arguments], **options)


def ended(process):
    try:
        errors = process.communicate(timeout=60)[1]
    finally:
        process.kill()
    return process.returncode, errors.splitlines()


@pytest.mark.parametrize("stall", [ENDLESS_IMPORT, ENDLESS_FITS], ids=["start-up", "long fit"])
def test_ctrl_c_waits_for_nothing_however_often_it_is_pressed(stall):
    process = start(stall + MAIN, *STUDY)
    assert "waiting" in process.stdout.readline()
    for _ in range(20):
        process.send_signal(signal.SIGINT)
    code, errors = ended(process)
    assert (code, len(errors)) == (130, 1)
    assert "interrupted" in errors[0]


def test_a_server_that_stops_in_mid_study_logs_nothing():
    script = """
import atexit
from splitsize_core.api.data import prepare, read_table
from splitsize_core.api.jobs import JobQueue
from splitsize_core.settings import Settings
settings = Settings(target="outcome", model="linear", grid=[0.5, 1])
job = JobQueue(1).submit(prepare(read_table("data.csv", settings), settings), settings)
while job.progress is None:
    time.sleep(0.001)
atexit.register(job.ended.wait, 30)
"""
    assert ended(start(script)) == (0, [])


@pytest.mark.parametrize("arguments", [("inspect", "data.csv"), ("--help",)])
def test_a_full_disk_gets_one_message(arguments):
    with Path("/dev/full").open("w") as full:
        code, errors = ended(start(MAIN, *arguments, stdout=full))
    assert (code, len(errors)) == (1, 1)
    assert "No space left" in errors[0]


def test_the_answer_is_printed_though_a_file_cannot_be_written(command, monkeypatch):
    from splitsize_core.cli import commands

    def then_take_the_name(*arguments, run=commands.run_study, **options):
        Path("report.html").mkdir()
        return run(*arguments, **options)

    monkeypatch.setattr(commands, "run_study", then_take_the_name)
    code, output, errors = command(*STUDY, "--model", "linear", "--report", "report.html")
    assert code == 2
    assert "AUC" in output
    assert "report.html" in errors.splitlines()[-1]


@pytest.mark.parametrize("code_page", ["cp1252", "cp437", "ascii"])
def test_redirected_output_keeps_its_minus_signs(code_page, command, made_up, monkeypatch):
    frame = made_up(task="regression")
    frame.assign(a=-3 * frame["outcome"]).to_csv("data.csv", index=False)
    arguments = ("holdout", "data.csv", "--target", "outcome", "--prediction", "a", "--metric", "r2")
    in_full = command(*arguments)[1]
    monkeypatch.setattr(sys, "stdout", redirected := io.TextIOWrapper(io.BytesIO(), code_page))
    command(*arguments)
    written = redirected.buffer.getvalue().decode(code_page)
    assert "−" in in_full
    assert written.count("-") - written.count("+/-") == in_full.count("-") + in_full.count("−")
    assert "?" not in written


def test_without_openmp_the_other_models_work_and_xgboost_says_what_to_install(tmp_path):
    (tmp_path / "xgboost.py").write_text("raise ValueError('XGBoost Library (libxgboost.dylib) could not be loaded.')")
    script = """
from splitsize_core.cli import main
from splitsize_core.models.built_in import xgboost_trouble
assert main([*sys.argv[1:], "--model", "linear"]) == 0
xgboost_trouble.cache_clear()
sys.platform = "darwin"
sys.exit(main(sys.argv[1:]))
"""
    code, errors = ended(start(script, *STUDY, env=os.environ | {"PYTHONPATH": f"{tmp_path}:{ROOT}"}))
    assert code == 2
    assert "brew install libomp" in errors[-1]
    assert xgboost_trouble() is None


def test_installing_leaves_an_existing_xgboost_alone():
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert [line.partition(">")[0] for line in dependencies if "xgboost" in line] == ["xgboost"]
