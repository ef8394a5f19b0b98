import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

from splitsize_core.engine.fitting import cache
from splitsize_core.engine.fitting.cache import Cache, cache_bytes, cache_file
from splitsize_core.splitting.folds import FOLDS


@pytest.fixture
def run(made_up, quick):
    return partial(quick, made_up(), cache=True)


def stored():
    try:
        with closing(sqlite3.connect(f"file:{cache_file()}?mode=ro", uri=True)) as database:
            return [value for (value,) in database.execute("SELECT value FROM entries")]
    except sqlite3.OperationalError:
        return []


def numbers(study):
    return {key: study.to_dict()[key] for key in ("training_curve", "holdout_curve", "recommendation")}


def trouble(study):
    return " ".join(notice.message for notice in study.notices if notice.code in ("cache_unavailable", "not_cached"))


@pytest.mark.parametrize("change", [{}, {"metric": "f1"}, {"confidence": 0.9}, {"margin": 0.05}, {"parts": 2}])
@pytest.mark.many_cases
def test_another_reading_refits_nothing_and_equals_a_fresh_run(change, run, fits):
    run()
    fits.clear()
    cached = run(**change)
    assert not fits
    assert cached.to_dict() == run(cache=False, **change).to_dict()


@pytest.mark.slow
def test_an_added_size_or_model_fits_only_itself(run, fits):
    run(model="xgboost", model_params={"n_estimators": 5})
    fits.clear()
    run(model="xgboost", model_params={"n_estimators": 5}, grid=(0.25, 0.5, 0.75, 1))
    assert set(fits) == {360}
    run()
    fits.clear()
    run(model="xgboost", model_params={"n_estimators": 5}, compare="linear")
    assert not fits


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.many_cases
@pytest.mark.slow
def test_an_added_size_changes_no_other_sizes_draws(seed, run, curve_fits):
    fits = curve_fits
    unstable = partial(run, model=DecisionTreeClassifier(), seed=seed)
    assert unstable(grid=(0.1, 0.5, 0.7, 1)).training_curve["fits"].sum() == len(fits) - FOLDS  # The yardstick's.
    fits.clear()
    unstable(grid=(0.1, 0.3, 0.5, 0.7, 1))
    assert set(fits) == {144}


@pytest.mark.slow
def test_one_cell_a_setting_or_a_library_version_misses_the_cache(run, made_up, quick, fits, monkeypatch):
    def refits(study):
        fits.clear()
        study()
        return len(fits)

    first, changed = refits(run), made_up()
    changed.loc[599, "b"] += 0.001
    assert refits(partial(quick, changed, cache=True)) == first >= 15
    assert refits(partial(run, model_params={"penalty": 1.001})) == first
    newer = cache.environment() | {"scikit-learn": "99"}
    monkeypatch.setattr(cache, "environment", lambda: newer)
    assert refits(run) == first


def test_it_holds_only_plain_arrays_and_json(made_up, quick):
    frame = made_up().assign(colour=lambda frame: "secret " + frame["colour"])
    quick(frame, cache=True)
    assert {value[:6] for value in stored()} == {b"\x93NUMPY", b'{"evid'}
    content = cache_file().read_bytes()
    assert b"secret" not in content
    assert not any(frame["a"].to_numpy(kind)[:2].tobytes() in content for kind in (np.float32, np.float64))


def test_an_estimator_without_a_fingerprint_is_not_cached(run):
    study = run(model=make_pipeline(FunctionTransformer(lambda X: X[["a"]]), LogisticRegression()))
    assert "was not cached" in trouble(study)
    assert len(stored()) == FOLDS  # Only the yardstick's fits.


def overwrite(path):
    path.write_bytes(b"not a database" * 500)


def truncate(path):
    path.write_bytes(path.read_bytes()[:20_000])


def change_entries(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE entries SET value = zeroblob(100)")


@pytest.mark.parametrize("damage", [overwrite, truncate, change_entries])
@pytest.mark.many_cases
def test_a_damaged_cache_costs_only_time_and_mends(damage, run):
    clean = run()
    damage(cache_file())
    after = run()
    assert numbers(after) == numbers(clean)
    assert "damaged" in trouble(after)
    assert not trouble(run())


@pytest.mark.parametrize(("pragma", "cause"), [("query_only = ON", "readonly"), ("max_page_count = 8", "full")])
@pytest.mark.many_cases
def test_a_read_only_or_full_disk_costs_only_time(pragma, cause, run, monkeypatch):
    clean, connect = run(cache=False), sqlite3.connect

    def limited(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute(f"PRAGMA {pragma}")
        return database

    monkeypatch.setattr(sqlite3, "connect", limited)
    study = run()
    assert numbers(study) == numbers(clean)
    assert cause in trouble(study)


def test_a_file_in_place_of_the_folder_is_reported(run, cache_folder):
    cache_folder.write_text("mine")
    assert "a file, not a folder" in trouble(run())
    assert cache_folder.read_text() == "mine"


def test_the_longest_unused_entries_are_evicted_and_all_can_be_cleared(monkeypatch, command):
    monkeypatch.setenv("SPLITSIZE_CACHE_MB", "1")
    small = Cache(enabled=True)
    for number in range(30):
        small.put(str(number), bytes(100_000))
        small.get("0")
    assert cache_bytes() <= 1_000_000
    assert [small.get(key) is not None for key in ("0", "1", "29")] == [True, False, True]
    assert "cleared" in command("cache", "--clear")[1]
    assert small.get("0") is None


@pytest.fixture
def arguments(made_up, tmp_path):
    made_up(1_500).to_csv(path := tmp_path / "data.csv", index=False)
    return [
        "analyze",
        str(path),
        "--target",
        "outcome",
        "--model",
        "xgboost",
        "--param",
        "n_estimators=60",
        "--grid",
        ".2,.4,.6,.8,1",
        "--json",
    ]


def start(arguments):
    # A suite that is started in the background inherits SIGINT as ignored.
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    script += "import sys, splitsize_core.cli as cli; sys.exit(cli.main())"
    return subprocess.Popen(
        [sys.executable, "-c", script, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(("name", "code"), [("SIGKILL", -9), ("SIGINT", 130)])
@pytest.mark.slow
def test_a_stopped_study_resumes_to_the_same_numbers(name, code, arguments, command, fits, wait_until):
    process = start([*arguments, "--jobs", "1"])
    wait_until(lambda: len(stored()) >= 4)
    process.send_signal(getattr(signal, name))
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == code
    resumed, refitted = command(*arguments)[1], len(fits)
    assert resumed == command(*arguments, "--no-cache")[1]
    assert 0 < refitted <= len(fits) - refitted - 4


@pytest.mark.slow
def test_two_processes_share_the_cache(arguments, command):
    outputs = [process.communicate()[0] for process in [start(arguments), start(arguments)]]
    assert outputs == [command(*arguments, "--no-cache")[1]] * 2
