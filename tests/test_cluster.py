"""A real scheduler and two real workers, all on 127.0.0.1."""

import os
import signal
import socket
import subprocess
import sys
import time

import dask
import pytest
import toy
from distributed import Client, LocalCluster

import retone
from retone import RetoneError, cluster
from retone.files import rewrite_file
from retone.files.folder import LOG

MODEL = "sentiment-en"
FILES = 12


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Files in `in`, and in `expected` what one process makes of them."""
    root = tmp_path_factory.mktemp("cluster")
    toy.write(root / "in", {f"{seed:02}": toy.english(40, seed=seed)["negative"] for seed in range(FILES - 2)})
    (root / "in" / "page.md").write_text("# Lunch\n\nThe food was **bad**.\n")
    (root / "in" / "table.csv").write_text("id,review\n007,The food was bad.\n")
    assert rewrite_file(retone.load(MODEL), root / "in", root / "expected", "positive").counts["rewritten"] > 100
    return root


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.name != LOG}


def test_a_killed_worker_loses_nothing_and_a_rerun_skips(folder, tmp_path):
    on_loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=0, **on_loopback) as running, Client(running) as client:
        address = running.scheduler_address
        start = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1", "--no-nanny"]
        workers = [subprocess.Popen([*start, "--nthreads=1", "--no-dashboard"], cwd=tmp_path) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            doomed = next(name for name, pid in client.run(os.getpid).items() if pid == workers[0].pid)
            with cluster.connect(retone.load(MODEL), scheduler=address) as runner:
                submit, submitted = runner.submit, []

                def submit_and_kill(texts, options):
                    """Kill a worker midway, while it surely holds a batch."""
                    submitted.append(texts)
                    if len(submitted) != FILES - 3:
                        return submit(texts, options)
                    workers[0].send_signal(signal.SIGSTOP)
                    with dask.annotate(workers=[doomed], allow_other_workers=True):
                        wait = submit(texts, options)
                    while not client.processing()[doomed]:
                        time.sleep(0.01)
                    workers[0].kill()
                    return wait

                runner.submit = submit_and_kill
                rewrite_file(runner, folder / "in", tmp_path / "out", "positive")
                assert contents(tmp_path / "out") == contents(folder / "expected")
                assert workers[0].wait() == -signal.SIGKILL
                assert 1 <= len(client.get_events("retone")) <= 2  # The model's loads.

                (tmp_path / "out" / "03.txt").unlink()
                rewrite_file(runner, folder / "in", tmp_path / "out", "positive")
                assert len(submitted) == FILES + 1
                assert (tmp_path / "out" / "03.txt").read_bytes() == (folder / "expected" / "03.txt").read_bytes()
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_workers_on_one_machine_with_the_built_in_models(cli, folder, tmp_path):
    files = ["--input", folder / "in", "--output", tmp_path]
    _, err = cli("rewrite", "--to", "positive", *files, "--workers", 2)
    assert contents(tmp_path) == contents(folder / "expected")
    assert f"Wrote {FILES} of {FILES} files." in err


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(RetoneError, match=address), cluster.connect(retone.load(MODEL), scheduler=address):
            pass
