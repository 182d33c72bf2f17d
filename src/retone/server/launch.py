"""Start the service, and stop it cleanly."""

import errno
import socket
from contextlib import suppress

import uvicorn

from retone.console import note
from retone.errors import RetoneError
from retone.server.app import create_app
from retone.server.catalog import Catalog
from retone.server.gate import is_loopback

SECONDS_TO_FINISH = 20  # For the requests under way when the service is told to stop.


def launch(models: list[str], host: str, port: int, key: str, device: str) -> None:
    if not (key.isascii() and key.isprintable()):
        raise RetoneError("RETONE_API_KEY travels in an HTTP header, so it must be printable ASCII.")
    # uvicorn finishes what is under way, and then raises Ctrl-C again.
    with _listen(host, port, key) as listener, suppress(KeyboardInterrupt):
        catalog = Catalog.open(models, device)
        config = uvicorn.Config(
            create_app(catalog, key),
            log_level="warning",
            access_log=False,  # A URL may hold a user's text.
            proxy_headers=False,
            server_header=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=SECONDS_TO_FINISH,
        )
        address, port = listener.getsockname()[:2]
        url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        note(f"Serving {', '.join(catalog.models)} at {url} (Ctrl-C stops it)")
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int, key: str) -> socket.socket:
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))  # IPv4, if it has both.
    except (OSError, UnicodeError) as error:
        raise RetoneError(f"--host {host!r} is not an address or a known name. Try 127.0.0.1.") from error
    if not key and not is_loopback(str(address[0])):
        raise RetoneError(
            f"Other machines could reach --host {host}, so it needs an API key. Set RETONE_API_KEY to a long secret."
        )
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise RetoneError(f"Port {port} is in use. Give another --port, or --port 0 for any free one.") from error
        raise RetoneError(f"Cannot listen there: {error.strerror}. Check --host and --port.") from error
    # Connections inherit this. Without it, an answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
