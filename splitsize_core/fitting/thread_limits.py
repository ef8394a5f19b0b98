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
    """Limit every numerical library to one thread.

    A library's limit applies either to one thread (OpenMP on Linux and macOS) or to the process (most others). The
    process's limits are set first, and then each thread sets and restores its own.
    """
    with _whole_process, _libraries().limit(limits=1):
        yield


class _WholeProcess:
    """The process-wide limits, which the first thread to enter sets and the last thread to leave restores."""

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
    """Run `work` in a short-lived thread. Per-thread limits end with that thread, so only process-wide ones last."""
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()


def _show_unless_expected(show: Callable[..., None], message: Any, category: type[Warning], *place: Any) -> None:
    """Show a warning, unless it is one of three that are expected.

    A warnings filter would not work, because scikit-learn's fits in different threads reset each other's filters. Its
    warning about `delayed` reports only that. A `ConvergenceWarning` is expected because the iteration limit is one of
    the model's settings, and the score shows its effect. The smallest sizes may have only a row or two for each
    class, which makes scikit-learn suspect a regression target.
    """
    expected = ("sklearn.utils.parallel.delayed", "number of unique classes is greater")
    if category.__name__ != "ConvergenceWarning" and not any(words in str(message) for words in expected):
        show(message, category, *place)


@cache
def _libraries() -> ThreadpoolController:
    library_versions()  # Loads the libraries, so that their thread pools are found.
    return ThreadpoolController()
