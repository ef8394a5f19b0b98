"""A real Dask scheduler and two worker processes, on loopback."""

import subprocess
import sys

import pytest
from distributed import Client

from splitsize_core import SplitsizeError
from splitsize_core.api.data import prepare, read_table
from splitsize_core.api.study import run_study
from splitsize_core.engine.fitting.fitter import Runtime
from splitsize_core.settings import Settings


@pytest.fixture
def cluster(free_port, tmp_path):
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"

    def start(module, *arguments):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", f"distributed.cli.{module}", *local, *arguments]
        return subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)

    scheduler = start("dask_scheduler", "--port", str(port))
    workers = [start("dask_worker", address, "--no-nanny", "--nthreads", "1") for _ in range(2)]
    try:
        with Client(address, timeout=90, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
            yield address, client, scheduler, workers
    finally:
        for process in (*workers, scheduler):
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_numbers_even_if_a_worker_dies(cluster, made_up, fits):
    address, client, scheduler, workers = cluster
    settings = Settings(target="outcome", model="xgboost", model_params={"n_estimators": 30}, grid=(0.2, 0.5, 0.8, 1))
    dataset = prepare(read_table(made_up(1_000), settings), settings)
    local = run_study(dataset, settings, Runtime(cache=False)).to_dict()
    fits.clear()

    def run(after_eight_fits):
        runtime = Runtime(cache=False, scheduler=address)
        study = run_study(dataset, settings, runtime, lambda progress: progress.fits_done == 8 and after_eight_fits())
        return study.to_dict()

    client.amm.stop()  # Dask's memory manager drops the copy of a worker that is idle for a moment.
    assert run(lambda: None) == local
    client.amm.start()
    fetches = client.run(lambda dask_worker: dask_worker.state.transfer_incoming_count_total)
    assert sum(fetches.values()) <= 1, "the data goes to each worker once"
    assert run(workers[0].kill) == local
    assert len(client.nthreads()) == 1
    assert not fits
    client.close()
    with pytest.raises(SplitsizeError, match="scheduler stopped answering"):
        run(scheduler.kill)


def test_an_unreachable_scheduler_gets_a_message(made_up, quick, free_port, monkeypatch):
    monkeypatch.setattr("splitsize_core.engine.fitting.cluster.CONNECT_SECONDS", 0.5)
    with pytest.raises(SplitsizeError, match=r"scheduler at tcp://127.0.0.1:\d+ could not be reached"):
        quick(made_up(), scheduler=f"tcp://127.0.0.1:{free_port()}")
