"""Progress and summaries, all on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

SECONDS_BETWEEN_LOG_LINES = 30


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))


@contextmanager
def progress(title: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the share done. A terminal gets a bar; a log gets a line now and then."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(escape(title), total=1)
            yield lambda done: bar.update(task, completed=done)
        return

    last_time, last_done = time.monotonic(), None

    def log(done: float) -> None:
        nonlocal last_time, last_done
        waited = time.monotonic() - last_time
        if last_done is None:
            last_done = done
        elif waited >= SECONDS_BETWEEN_LOG_LINES and done > last_done:
            note(f"{title}: {done:.0%}, {clock(waited * max(1 - done, 0) / (done - last_done))} left")
            last_time, last_done = time.monotonic(), done

    yield log
