"""Starting the dashboard from the command."""

import os
import socket
import subprocess
import sys
from pathlib import Path

from splitsize_core.cli import interrupts
from splitsize_core.errors import SplitsizeError
from splitsize_core.options import whole_number

_THIS_MACHINE = ("127.0.0.1", "localhost")


def serve(address: str | None, port: int | None, scheduler: str | None, *, browser: bool) -> None:
    address = address or os.environ.get("STREAMLIT_SERVER_ADDRESS") or _THIS_MACHINE[0]
    options = [f"--server.address={address}"]
    if port is not None:
        options.append(f"--server.port={whole_number('The port', port, 1, 65_535)}")
    if not browser:
        options.append("--server.headless=true")
    _require_free(address, port)
    if address not in _THIS_MACHINE:
        print(f"The dashboard has no login: anyone who can reach {address} can use it.", file=sys.stderr)
        # The default list of host names suits only this machine.
        if "STREAMLIT_SERVER_ALLOWED_HOSTS" not in os.environ:
            options.append("--server.allowedHosts=*")
    if scheduler:
        os.environ["SPLITSIZE_SCHEDULER"] = scheduler

    package = Path(__file__).parent.parent
    installed = package / "_dashboard" / "app.py"
    app = installed if installed.exists() else package.parent / "app.py"
    # -P keeps the user's folder off the import path, where a pages.py or random.py of theirs would replace ours.
    command = [sys.executable, "-P", interrupts.__file__, "streamlit", "run", str(app), *options]
    # Taking over this process lets a signal to it stop the server. Windows has no way to do so.
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def _require_free(address: str, port: int | None) -> None:
    """Check the address first. Streamlit would only log a port that is in use, and gives a traceback for a bad host."""
    try:
        socket.create_server((address, port or 0), family=socket.AF_INET6 if ":" in address else socket.AF_INET).close()
    except (OSError, TypeError) as error:
        place = address if port is None else f"port {port} of {address}"
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise SplitsizeError(
            f"The dashboard cannot listen on {place}: {cause}. Choose another --port or --address."
        ) from error
