"""Rewrite concurrent requests together. None waits for company: a batch is what arrived during the last one."""

import asyncio
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from retone.files.document import Results
from retone.options import Options
from retone.rewriter import Rewriter

TURN = 100_000  # Characters, about: enough to fill a model's batches, few enough that others do not wait long.


class Job(NamedTuple):
    texts: list[str]
    outcome: asyncio.Future[Results | Exception]


def _cost(text: str, options: Options) -> int:
    return (len(text) + 20) * max(options.beam or 1, options.alternatives or 1)


def turns(texts: list[str], options: Options) -> Iterator[list[str]]:
    """A large request in parts, so that others get their turn in between."""
    start = cost = 0
    for end, text in enumerate(texts, 1):
        cost += _cost(text, options)
        if cost >= TURN or end == len(texts):
            yield texts[start:end]
            start, cost = end, 0


class Batcher:
    def __init__(self) -> None:
        self.waiting: dict[tuple[Rewriter, Options], deque[Job]] = {}  # Oldest first.
        self.working: asyncio.Task[None] | None = None
        self.thread = ThreadPoolExecutor(1)  # One, since a model already uses every core.

    async def rewrite(self, rewriter: Rewriter, options: Options, texts: list[str]) -> Results:
        job = Job(texts, asyncio.get_running_loop().create_future())
        self.waiting.setdefault((rewriter, options), deque()).append(job)
        if self.working is None or self.working.done():
            self.working = asyncio.create_task(self._work())
        if isinstance(outcome := await job.outcome, Exception):
            raise outcome
        return outcome

    async def _work(self) -> None:
        while self.waiting:
            rewriter, options, jobs = self._next_batch()
            requests = [job.texts for job in jobs]
            loop = asyncio.get_running_loop()
            outcomes = await loop.run_in_executor(self.thread, _rewrite_together, rewriter, options, requests)
            for job, outcome in zip(jobs, outcomes, strict=True):
                if not job.outcome.cancelled():
                    job.outcome.set_result(outcome)

    def _next_batch(self) -> tuple[Rewriter, Options, list[Job]]:
        """A turn's worth of the oldest kind of job. The rest of that kind go to the back."""
        rewriter, options = kind = next(iter(self.waiting))
        queue, jobs, cost = self.waiting.pop(kind), [], 0
        while queue and cost < TURN:
            jobs.append(queue.popleft())
            cost += sum(_cost(text, options) for text in jobs[-1].texts)
        if queue:
            self.waiting[kind] = queue
        return rewriter, options, jobs


def _rewrite_together(rewriter: Rewriter, options: Options, requests: list[list[str]]) -> list[Results | Exception]:
    try:
        results = rewriter.stream((text for texts in requests for text in texts), options)
        return [[next(results) for _ in texts] for texts in requests]
    except Exception as error:
        if len(requests) == 1:
            return [error]
    # Each alone, so that only the request at fault fails.
    return [outcome for texts in requests for outcome in _rewrite_together(rewriter, options, [texts])]
