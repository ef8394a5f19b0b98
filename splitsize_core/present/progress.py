"""A study's progress on standard error: a bar for a terminal, and a few lines for a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from splitsize_core.engine.scheduling.tracker import Progress
from splitsize_core.present.sentences import time_estimate

_LOG_STEPS = 5
_LOG_SECONDS = 60
# In Python, a call that ends sooner than this shows no bar.
_PATIENCE_SECONDS = 1.0


def _words(progress: Progress, expected_seconds: float) -> str:
    left = expected_seconds if progress.seconds_left is None else progress.seconds_left
    return f"{progress.fits_done:,} of {progress.fits_planned:,} fits, {time_estimate(left)} left"


@contextmanager
def progress_bar(delay: float = _PATIENCE_SECONDS) -> Iterator[tqdm]:
    """From 0 to 1. It shows only where someone is looking: in a terminal or a notebook."""
    is_seen = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    layout = "{percentage:3.0f}%|{bar:30}| {desc}"
    with tqdm(
        total=1.0, bar_format=layout, leave=False, delay=delay, mininterval=0.3, miniters=0, disable=not is_seen
    ) as bar:
        yield bar


@contextmanager
def progress_where_seen(
    expected_seconds: float, delay: float = _PATIENCE_SECONDS
) -> Iterator[Callable[[Progress], None]]:
    with progress_bar(delay) as bar:

        def draw(progress: Progress) -> None:
            bar.set_description_str(_words(progress, expected_seconds), refresh=False)
            bar.update(max(progress.share - bar.n, 0))

        yield draw


@contextmanager
def showing_progress(expected_seconds: float) -> Iterator[Callable[[Progress], None]]:
    """For the command: the bar in a terminal, and otherwise a few lines."""
    step, logged = -1, time.monotonic()

    def log(progress: Progress) -> None:
        nonlocal step, logged
        if int(progress.share * _LOG_STEPS) > step or time.monotonic() - logged > _LOG_SECONDS:
            step, logged = max(step, int(progress.share * _LOG_STEPS)), time.monotonic()
            print(f"{progress.share:4.0%} {_words(progress, expected_seconds)}", file=sys.stderr, flush=True)

    if not sys.stderr.isatty():
        yield log
        return
    # The delay keeps the bar off the screen for bad input and for a study that is cached.
    with progress_where_seen(expected_seconds, delay=1e-3) as draw:
        yield draw
