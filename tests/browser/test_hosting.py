"""The dashboard with real neighbours, all on loopback: a reverse proxy, a Dask cluster, and the clock."""

import http.client
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from splitsize_core import analyze

ROOT = Path(__file__).parents[2]
HOST = "splitsize.test"
NGINX = """daemon off; master_process off; pid {folder}/pid; error_log stderr error; events {{}}
http {{ access_log off; {temporary} {server} }}"""


def websocket_status(address, host):
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=30)
    upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
    headers = upgrade | {"Sec-WebSocket-Key": "A" * 22 + "==", "Host": host, "Origin": f"https://{host}"}
    try:
        connection.request("GET", "/_stcore/stream", headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


@pytest.fixture
def proxy(listening, free_port, tmp_path):
    """nginx with the manual's own block, moved to a free port and this test's folder."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if nginx is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no nginx on PATH")
    certificate = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={HOST} -keyout key.pem -out certificate.pem"
    subprocess.run(["openssl", *certificate.split()], cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "users").write_text("analyst:{PLAIN}secret\n")

    def run(upstream, port):
        [server] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/hosting.md").read_text("utf-8"), re.DOTALL)
        moved = {"listen 443": f"listen 127.0.0.1:{port}", "http://127.0.0.1:8501": upstream}
        for documented, here in (moved | {"splitsize.example.org": HOST, "/etc/splitsize": str(tmp_path)}).items():
            assert documented in server
            server = server.replace(documented, here)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        temporary = " ".join(f"{kind}_temp_path {tmp_path}/{kind};" for kind in kinds)
        (tmp_path / "nginx.conf").write_text(NGINX.format(folder=tmp_path, temporary=temporary, server=server))
        return listening([nginx, "-e", "stderr", "-c", tmp_path / "nginx.conf"], port)

    return run


def test_behind_the_manuals_proxy_a_study_runs_reloads_and_downloads(visit, dashboard, proxy, free_port, made_up):
    # Over nginx's default limit of 1 MB for an upload.
    frame, port = made_up().assign(note="x" * 2_000), free_port()
    with dashboard(STREAMLIT_SERVER_ALLOWED_HOSTS=HOST) as upstream, proxy(upstream, port):
        login = {"username": "analyst", "password": "secret"}
        analyst = visit(f"https://{HOST}:{port}", ignore_https_errors=True, http_credentials=login)
        analyst.finish(frame)
        analyst.page.reload()
        analyst.sees("data.csv, 600 rows")
        analyst.go_to("Report and files")
        assert analyst.split()["assignment.csv"].count("\n") == 601
        assert websocket_status(upstream, "other.test") == 403


def test_a_checkout_under_streamlit_run_lets_an_idle_upload_go_and_says_so(visit, listening, free_port, made_up):
    port = free_port()
    command = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        ROOT / "app.py",
        f"--server.port={port}",
        "--server.headless=1",
    ]
    # Long enough that a busy machine is not idle between two clicks.
    with listening(command, port, SPLITSIZE_IDLE_MINUTES="0.25") as address:
        assert [websocket_status(address, host) for host in ("splitsize.streamlit.app", HOST)] == [101, 403]
        analyst = visit(address)
        analyst.finish(made_up())
        analyst.go_to("Report and files")
        before = analyst.split()
        analyst.sees("The upload expired")
        expect(analyst.main.get_by_role("button", name="Download the split")).to_have_count(0)
        assert analyst.saved()["data"]["rows"] == 600
        analyst.go_to("Start")
        analyst.upload_table(made_up())
        expect(analyst.picker("Model")).to_have_value("Linear model")
        analyst.go_to("Report and files")
        assert analyst.split() == before


def test_a_study_cancelled_on_a_cluster_resumes_to_the_local_numbers(
    visit, dashboard, listening, free_port, brake, made_up
):
    scheduler_port, worker_port = free_port(), free_port()
    cluster = f"tcp://127.0.0.1:{scheduler_port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    scheduler = [sys.executable, "-m", "distributed.cli.dask_scheduler", *local, "--port", str(scheduler_port)]
    worker = [sys.executable, "-m", "distributed.cli.dask_worker", cluster, *local, "--no-nanny", "--nthreads", "1"]
    quiet = {"DASK_LOGGING__DISTRIBUTED": "critical"}
    with (
        listening(scheduler, scheduler_port, **quiet),
        listening([*worker, "--worker-port", str(worker_port)], worker_port, **quiet, **brake.environment),
        dashboard("--scheduler", cluster) as address,
    ):
        analyst = visit(address)
        analyst.upload_table(made_up(300))
        analyst.unfold("Model settings")
        analyst.enter("Repeats of each size", "6")
        analyst.choose("Model", "Linear model")
        with brake.held():
            analyst.press("Run the study")
            expect(analyst.chart("so_far").locator(".point").nth(1)).to_be_attached()
            analyst.press("Cancel")
            analyst.sees("Partial result")
        analyst.throttle()
        analyst.press("Resume the study")
        expect(analyst.main).not_to_contain_text("Partial result")
        curve = analyst.saved()["training_curve"]
    expected = analyze(made_up(300), "outcome", model="linear", repeats=6).training_curve
    assert np.allclose([[size["mean"], size["fits"]] for size in curve], expected[["mean", "fits"]])
