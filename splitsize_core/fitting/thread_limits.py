"""One thread for each numerical library while a study runs, which also keeps their sums repeatable."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from typing import Any

from threadpoolctl import ThreadpoolController

from splitsize_core.fitting.cache import library_versions


@contextmanager
def one_thread_each() -> Iterator[None]:
    """A library's limit belongs either to a thread (OpenMP on Linux and macOS) or to the process (most others).

    Each thread sets and restores the first kind for itself, and while it does so the second kind is already at 1.
    """
    with _whole_process, _libraries().limit(limits=1):
        yield


class _WholeProcess:
    """What belongs to the process is set by the first user in, and restored by the last one out."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self._limits, self._warnings = ExitStack(), ExitStack()

    def __enter__(self) -> None:
        libraries = _libraries()
        with self._lock:
            if not self._users:
                _in_a_spare_thread(lambda: self._limits.enter_context(libraries.limit(limits=1)))
                self._warnings.enter_context(warnings.catch_warnings())
                warnings.showwarning = partial(_show_unless_expected, warnings.showwarning)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._warnings.close()
                # Python starts no thread while it shuts down, and then nothing needs restoring.
                with suppress(RuntimeError):
                    _in_a_spare_thread(self._limits.close)


_whole_process = _WholeProcess()


def _in_a_spare_thread(work: Callable[[], object]) -> None:
    """Limits that belong to a thread end with this one, so only those of the process are changed."""
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()


def _show_unless_expected(show: Callable[..., None], message: Any, category: type[Warning], *place: Any) -> None:
    """A filter would not do: scikit-learn's fits in different threads keep emptying each other's filters.

    That is also what its warning about `delayed` then means. A limit on iterations is one of a model's
    settings, and the score shows what it costs.
    """
    if category.__name__ != "ConvergenceWarning" and "sklearn.utils.parallel.delayed" not in str(message):
        show(message, category, *place)


@cache
def _libraries() -> ThreadpoolController:
    library_versions()  # Loads the libraries, so that their thread pools are found.
    return ThreadpoolController()
