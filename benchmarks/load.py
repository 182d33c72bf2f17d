"""Load `retone serve` on loopback, and check that every client gets its own texts back.

    python benchmarks/load.py sentences.txt --to positive --clients 32 --batch 1

The clients share the server's cores, so they are cheap: one thread, bare keep-alive sockets, requests encoded
beforehand, and answers parsed only after the clock has stopped.
"""

import argparse
import asyncio
import json
import os
import re
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit


@dataclass
class Load:
    texts_per_second: float
    median_ms: float  # Of a request.
    p99_ms: float
    errors: int  # Requests that were not answered with 200.
    mixed_up: int  # Requests answered with anything but rewrites of their own texts.


@contextmanager
def serving(*models: str | Path) -> Iterator[str]:
    """Run `retone serve` on a free loopback port, and yield its URL. With no models, the built-in ones."""
    command = [sys.executable, "-m", "retone", "serve", "--port", "0", *(f"--model={model}" for model in models)]
    environment = os.environ | {"RETONE_API_KEY": ""}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            for line in server.stderr:
                if url := re.match(r"Serving .* at (http://\S+)", line):
                    break
                sys.stderr.write(line)
            else:
                raise RuntimeError("The server did not start.")
            threading.Thread(target=sys.stderr.writelines, args=[server.stderr], daemon=True).start()
            yield url[1]
        finally:
            server.terminate()
            server.wait()


def measure(url: str, texts: Sequence[str], to: str, batch: int = 1, clients: int = 1, **options: Any) -> Load:
    """Send each text once, `batch` to a request. Each client sends the next request when it has its answer."""
    address = urlsplit(url)
    batches = [list(texts[at : at + batch]) for at in range(0, len(texts), batch)]
    head = f"POST /rewrite HTTP/1.1\r\nHost: {address.netloc}\r\nContent-Type: application/json\r\n".encode()
    bodies = (json.dumps({"texts": part, "to": to, **options}).encode() for part in batches)
    pending = enumerate([head + b"Content-Length: %d\r\n\r\n" % len(body) + body for body in bodies])
    answers: dict[int, bytes] = {}
    waits: list[float] = []

    async def client() -> None:
        reader, writer = await asyncio.open_connection(address.hostname, address.port)
        for number, request in pending:
            sent = time.perf_counter()
            writer.write(request)
            headers = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", headers)[1]))
            waits.append(1000 * (time.perf_counter() - sent))
            if headers.startswith(b"HTTP/1.1 200"):
                answers[number] = body
        writer.close()

    async def all_clients() -> float:
        started = time.perf_counter()
        await asyncio.gather(*(client() for _ in range(clients)))
        return time.perf_counter() - started

    seconds = asyncio.run(all_clients())
    return Load(
        texts_per_second=sum(len(batches[number]) for number in answers) / seconds,
        median_ms=statistics.median(waits),
        p99_ms=sorted(waits)[int(0.99 * len(waits))],
        errors=len(batches) - len(answers),
        mixed_up=sum(not belongs(json.loads(body)["rewrites"], batches[number]) for number, body in answers.items()),
    )


def belongs(rewrites: list[Any], texts: list[str]) -> bool:
    """Whether each rewrite is of its text: the source is that text, and the edits lead from it to the result."""

    def follows(rewrite: dict[str, Any], text: str) -> bool:
        edited = text
        for edit in reversed(rewrite["edits"]):
            if text[edit["start"] : edit["end"]] != edit["before"]:
                return False
            edited = edited[: edit["start"]] + edit["after"] + edited[edit["end"] :]
        return (rewrite["source"], rewrite["text"]) == (text, edited)

    best = [result[0] if isinstance(result, list) else result for result in rewrites]
    return len(best) == len(texts) and all(map(follows, best, texts, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path, help="one text a line, in UTF-8; repeated lines are sent once")
    parser.add_argument("--to", default="positive")
    parser.add_argument("--model", action="append", default=[])
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--batch", type=int, default=1, help="texts in a request")
    arguments = parser.parse_args()
    texts = list(dict.fromkeys(arguments.file.read_text(encoding="utf-8-sig").splitlines()))
    with serving(*arguments.model) as url:
        measure(url, texts[:1], arguments.to)  # Warms the model up.
        load = measure(url, texts, arguments.to, arguments.batch, arguments.clients)
    print(
        f"{len(texts):,} texts, {arguments.batch} a request, {arguments.clients} clients: "
        f"{load.texts_per_second:,.0f} texts a second; "
        f"median {load.median_ms:.0f} ms, 99% within {load.p99_ms:.0f} ms; "
        f"{load.errors} errors, {load.mixed_up} mixed up"
    )
    sys.exit(1 if load.errors or load.mixed_up else 0)


if __name__ == "__main__":
    main()
