"""Who may come in, and with how much. This is plain ASGI, since every request pays for it."""

import asyncio
from contextlib import suppress
from hmac import compare_digest
from ipaddress import ip_address

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from retone.server.schema import to_json

MAX_BODY = 5_000_000  # Bytes.
MAX_REQUESTS = 512  # Under way at once,
MAX_BACKLOG = 20_000_000  # and the bytes of their bodies.
SECONDS_TO_UPLOAD = 60
SECONDS_TO_LINGER = 5
PUBLIC = frozenset({"/", "/page.css", "/page.js", "/health", "/openapi.json"})


def is_loopback(host: str) -> bool:
    try:
        return host in ("127.0.0.1", "localhost") or ip_address(host).is_loopback
    except ValueError:
        return False


def check_access(path: str, headers: Headers, key: str) -> None:
    if key:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if path not in PUBLIC and not (scheme.lower() == "bearer" and compare_digest(given.encode(), key.encode())):
            detail = 'The API key is missing or wrong. Send it as the header "Authorization: Bearer KEY".'
            raise HTTPException(401, detail, {"www-authenticate": "Bearer"})
        return
    # Any site can make a browser call loopback: directly, or by pointing its own name there.
    host = headers.get("host", "localhost").lower()
    if not is_loopback(host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]):
        raise HTTPException(403, "The Host header must name loopback. To serve other names, set RETONE_API_KEY.")
    if headers.get("origin") not in (None, f"http://{host}"):
        raise HTTPException(403, "The Origin header names another site, whose pages may not call this service.")


class Upload:
    """A request's body, as it arrives."""

    def __init__(self, receive: Receive) -> None:
        self.receive = receive
        self.chunks: list[bytes] = []
        self.size = 0
        self.ended = False

    async def next_chunk(self) -> bytes:
        message = await self.receive()
        self.ended = not message.get("more_body")
        return message.get("body", b"")

    async def replay(self) -> Message:
        if not self.chunks:
            return await self.receive()
        body, self.chunks = b"".join(self.chunks), []
        return {"type": "http.request", "body": body}


class Gate:
    def __init__(self, app: ASGIApp, key: str) -> None:
        self.app, self.key = app, key
        self.requests = self.backlog = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers, upload = Headers(scope=scope), Upload(receive)
        try:
            check_access(scope["path"], headers, self.key)
            if scope["method"] != "POST":
                return await self.app(scope, receive, send)
            self.requests += 1
            try:
                await self._read(upload, int(headers.get("content-length", 0)))
                await self.app(scope, upload.replay, send)
            finally:
                self.requests -= 1
                self.backlog -= upload.size
        except HTTPException as refusal:
            await _refuse(refusal, upload, send)
        except asyncio.CancelledError:  # uvicorn would log it as a crash.
            await _refuse(HTTPException(503, "The service is stopping."), upload, send)

    async def _read(self, upload: Upload, declared: int) -> None:
        self._check_room(declared)
        try:
            async with asyncio.timeout(SECONDS_TO_UPLOAD):
                while not upload.ended:
                    upload.chunks.append(chunk := await upload.next_chunk())
                    upload.size += len(chunk)
                    self.backlog += len(chunk)
                    self._check_room(upload.size)
        except TimeoutError as error:
            raise HTTPException(408, f"The body did not arrive within {SECONDS_TO_UPLOAD} seconds.") from error

    def _check_room(self, size: int) -> None:
        if size > MAX_BODY:
            raise HTTPException(413, f"The body has more than {MAX_BODY:,} bytes, the limit. Send fewer texts at once.")
        if self.requests > MAX_REQUESTS or self.backlog > MAX_BACKLOG:
            raise HTTPException(503, "The service is overloaded. Try again shortly.", {"retry-after": "1"})


async def _refuse(refusal: HTTPException, upload: Upload, send: Send) -> None:
    upload.chunks.clear()
    body = to_json({"detail": refusal.detail})
    headers = Headers({"content-type": "application/json", "content-length": str(len(body)), **(refusal.headers or {})})
    await send({"type": "http.response.start", "status": refusal.status_code, "headers": headers.raw})
    await send({"type": "http.response.body", "body": body, "more_body": True})
    # Hanging up on a client that is still sending would show it a reset connection instead of the answer.
    with suppress(TimeoutError, asyncio.CancelledError):
        async with asyncio.timeout(SECONDS_TO_LINGER):
            while not upload.ended:
                await upload.next_chunk()
    await send({"type": "http.response.body"})
