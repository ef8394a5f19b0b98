"""A study's progress on standard error: a bar for a terminal, and a few lines for a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from splitsize_core.curves.progress import Progress
from splitsize_core.output.sentences import time_estimate

_LOG_STEPS = 5
_LOG_SECONDS = 60


@contextmanager
def showing_progress(expected_seconds: float) -> Iterator[Callable[[Progress], None]]:
    def words(progress: Progress) -> str:
        left = expected_seconds if progress.seconds_left is None else progress.seconds_left
        return f"{progress.fits_done:,} of {progress.fits_planned:,} fits, {time_estimate(left)} left"

    step, logged = -1, time.monotonic()

    def log(progress: Progress) -> None:
        nonlocal step, logged
        if int(progress.share * _LOG_STEPS) > step or time.monotonic() - logged > _LOG_SECONDS:
            step, logged = max(step, int(progress.share * _LOG_STEPS)), time.monotonic()
            print(f"{progress.share:4.0%} {words(progress)}", file=sys.stderr, flush=True)

    if not sys.stderr.isatty():
        yield log
        return
    # The delay keeps the bar off the screen for bad input and for a study that is cached.
    layout = "{percentage:3.0f}%|{bar:30}| {desc}"
    with tqdm(total=1.0, bar_format=layout, leave=False, delay=1e-3, mininterval=0.3, miniters=0) as bar:

        def draw(progress: Progress) -> None:
            bar.set_description_str(words(progress), refresh=False)
            bar.update(max(progress.share - bar.n, 0))

        yield draw
