"""Rewriting on a Dask cluster. Only batches of text travel, so the workers need no shared disk."""

import logging
import pickle
import tempfile
import threading
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import cast

from retone import store
from retone.console import note
from retone.errors import RetoneError, needs_extra
from retone.files.document import Results
from retone.files.folder import fingerprint
from retone.files.pipeline import Runner, Wait
from retone.model import Model
from retone.options import Options
from retone.rewriter import Rewriter

with needs_extra("cluster", "Rewriting on several workers"):
    from distributed import Client, KilledWorker, LocalCluster, Worker, WorkerPlugin, get_worker
    from distributed.utils import silence_logging_cmgr

CONNECT_SECONDS = 10
BATCHES_A_WORKER = 3  # In flight: enough that none waits for its next, few enough to keep memory flat.


@contextmanager
def connect(
    model: Rewriter, *, workers: int | None = None, scheduler: str | None = None, device: str = "auto"
) -> Iterator[Runner]:
    """Start `workers` processes here, or join a `scheduler`. The result takes a model's place in `rewrite_file`."""
    if (workers is None) == (scheduler is None):
        raise RetoneError("Give either --workers, to start workers here, or --scheduler, to use a running cluster.")
    if workers is not None and workers < 1:
        raise RetoneError(f"--workers must be 1 or more, not {workers}.")
    with silence_logging_cmgr(logging.CRITICAL), ExitStack() as stack:  # Dask logs a traceback for each mishap.
        address = scheduler if workers is None else stack.enter_context(_local_cluster(workers))
        try:
            client = stack.enter_context(Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
        except (OSError, ValueError, TypeError) as error:
            raise RetoneError(f"No Dask scheduler answers at {scheduler}: {error}") from error
        runner = ClusterRunner(model, client, ModelOnWorker(model, device))
        stack.callback(runner.close)
        yield runner


def _local_cluster(workers: int) -> LocalCluster:
    # A Dask port runs whatever it is sent, so keys of this run's own keep the machine's other users out.
    with needs_extra("cluster", "--workers"):
        import cryptography  # noqa: F401
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        security=True,
        memory_limit=0,
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        # Ctrl-C reaches the workers too, but it is for this process to stop them.
        preload=["import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"],
        silence_logs=logging.CRITICAL,
    )


class ModelOnWorker(WorkerPlugin):
    """Takes the model to every worker, even one that joins later, and loads it there once."""

    def __init__(self, rewriter: Rewriter, device: str) -> None:
        self.name, self.device, self.fingerprint = f"retone-{uuid.uuid4().hex}", device, fingerprint(rewriter)
        # The built-in models are there already, and their router is only a few names.
        self.router = None if isinstance(rewriter, Model) else rewriter
        names = [store.CONFIG, *rewriter.config.checksums] if isinstance(rewriter, Model) else []
        self.files = {name: (rewriter.folder / name).read_bytes() for name in names}  # type: ignore[attr-defined]

    def setup(self, worker: Worker) -> None:
        self.lock = threading.Lock()
        self.rewriter: Rewriter | None = None

    def rewrite(self, texts: list[str], options: Options) -> Results:
        with self.lock:
            self.rewriter = self.rewriter or self._load()
            return list(self.rewriter.stream(texts, options))

    def _load(self) -> Rewriter:
        get_worker().log_event("retone", "loading the model")
        if self.router:
            if fingerprint(self.router) != self.fingerprint:
                raise ConnectionError("A worker has other built-in models. Install the same retone on every machine.")
            return self.router
        self.folder = tempfile.TemporaryDirectory(dir=get_worker().local_directory)
        for name, content in self.files.items():
            Path(self.folder.name, name).write_bytes(content)
        return Model(Path(self.folder.name), self.device)


class ClusterRunner(Runner):
    def __init__(self, rewriter: Rewriter, client: Client, plugin: ModelOnWorker) -> None:
        super().__init__(rewriter)
        self.client, self.name = client, plugin.name
        try:
            client.register_plugin(plugin)
        except ImportError as error:
            raise RetoneError(f"The scheduler and every worker need the same retone installed: {error}.") from error
        self.workers = len(client.nthreads())
        if not self.workers:
            note("The cluster has no workers yet. Waiting for one.")

    def ahead(self) -> int:
        return BATCHES_A_WORKER * max(self.workers, 1)

    def submit(self, texts: list[str], options: Options) -> Wait:
        with _losses():
            self.workers = len(self.client.nthreads())
            # In a partial, and pickled on the way back, the texts are not searched one by one for tasks.
            future = self.client.submit(partial(_rewrite, self.name, texts, options), key=f"retone-{uuid.uuid4().hex}")

        def wait() -> Results:
            with _losses():
                return pickle.loads(future.result())

        return wait

    def close(self) -> None:
        if self.client.status == "running":
            with suppress(OSError):
                self.client.unregister_worker_plugin(self.name)


def _rewrite(plugin: str, texts: list[str], options: Options) -> bytes:
    model = cast(ModelOnWorker, get_worker().plugins[plugin])
    return pickle.dumps(model.rewrite(texts, options))


@contextmanager
def _losses() -> Iterator[None]:
    """Dask gives a dead worker's batches to another. These are the losses that it cannot make good."""
    again = "Finished files are kept: repeat the command to go on."
    try:
        yield
    except KilledWorker as error:
        raise ConnectionError(f"Workers keep dying, perhaps for lack of memory. {again}") from error
    except (CancelledError, OSError, RuntimeError) as error:
        raise ConnectionError(f"The cluster failed: {str(error).rstrip('.')}.\n{again}") from error
