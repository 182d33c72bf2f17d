"""The way of a batch: from its document to whoever rewrites it, and back in order.

Batches are cut here whoever rewrites them, so a cluster's output equals that of one process.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter

from retone.errors import RetoneError
from retone.files.document import Batch, Results
from retone.files.job import Job
from retone.options import Options
from retone.rewriter import Rewriter

Wait = Callable[[], Results]
Submitted = tuple[Job, Batch, Wait]
NOTHING = Batch([], (), 1)


class Runner:
    """Rewrites batches in this process. `retone.cluster` has the kind that sends them away."""

    def __init__(self, rewriter: Rewriter) -> None:
        self.rewriter = rewriter

    def ahead(self) -> int:
        """How many batches to submit beyond the one that is waited for."""
        return 0

    def submit(self, texts: list[str], options: Options) -> Wait:
        return lambda: list(self.rewriter.stream(texts, options))

    def run(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, Iterator[tuple[Batch, Results]]]]:
        """Each job with its rewritten batches. Reading runs on into the next jobs, so that no worker idles."""
        for job, submitted in groupby(self._held_back(self._submit_all(jobs)), itemgetter(0)):
            yield job, ((batch, wait()) for _, batch, wait in submitted)

    def _submit_all(self, jobs: Iterable[Job]) -> Iterator[Submitted]:
        for job in jobs:
            yield job, NOTHING, list  # So that a job with no text is written too.
            try:
                for batch in job.document.batches():
                    yield job, batch, self.submit(batch.texts, job.options)
            except (RetoneError, PermissionError, FileNotFoundError) as error:
                yield job, NOTHING, partial(_raise, error)  # In its turn, so that earlier jobs finish.

    def _held_back(self, submitted: Iterator[Submitted]) -> Iterator[Submitted]:
        queue: deque[Submitted] = deque()
        for item in submitted:
            queue.append(item)
            while sum(batch is not NOTHING for _, batch, _ in queue) > self.ahead() or len(queue) > 4 * self.ahead():
                yield queue.popleft()
        yield from queue


def _raise(error: Exception) -> Results:
    raise error
