"""Real servers on free loopback ports, for the tests of the service and of its page."""

import http.client
import json
import socket
import threading
from contextlib import contextmanager
from pathlib import Path

import uvicorn

from retone.server.app import create_app

SAVED = Path(__file__).parent / "models" / "edit-format-1"  # Of the Chinese toy corpus. It never changes.


class Held:
    """Records the batches that a model is given, and can keep it busy."""

    def __init__(self, model, monkeypatch):
        self.batches, self.busy, self.go = [], threading.Event(), threading.Event()
        stream = model.stream

        def held(texts, options):
            self.batches.append(texts := list(texts))
            self.busy.set()
            assert self.go.wait(30)
            if "poison" in texts:
                raise KeyError(*texts)
            return stream(texts, options)

        monkeypatch.setattr(model, "stream", held)


@contextmanager
def running(catalog, key=""):
    """Yield the port of a server in a thread."""
    server = uvicorn.Server(uvicorn.Config(create_app(catalog, key), log_config=None, lifespan="off", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()


def send(port, path="/rewrite", body=None, headers=None):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    data = json.dumps(body).encode() if isinstance(body, dict) else body
    connection.request("GET" if body is None else "POST", path, data, {"Connection": "close", **(headers or {})})
    return connection


def answer(connection):
    with connection.getresponse() as response:
        return response.status, json.loads(response.read().decode())


def call(*arguments, **options):
    return answer(send(*arguments, **options))
