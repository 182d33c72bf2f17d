"""The routes."""

import traceback
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response

from retone.console import note
from retone.errors import RetoneError
from retone.server import schema
from retone.server.batcher import Batcher, turns
from retone.server.catalog import Catalog
from retone.server.gate import PUBLIC, Gate

PAGE = Path(__file__).parent / "page"
PAGE_FILES = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
PAGE_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}
REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": schema.Problem, "description": "A bad or oversized request, or a wrong API key."},
    503: {"model": schema.Problem, "description": "Overloaded. Try again."},
}


def create_app(catalog: Catalog, key: str = "") -> FastAPI:
    # FastAPI's pages for the API load their scripts from other sites.
    app = FastAPI(title="retone", version=version("retone"), docs_url=None, redoc_url=None)
    app.add_middleware(Gate, key=key)
    batcher = Batcher()
    body = {"required": True, "content": {"application/json": {"schema": schema.RewriteRequest.model_json_schema()}}}

    @app.post("/rewrite", response_model=schema.Rewrites, responses=REFUSALS, openapi_extra={"requestBody": body})
    async def rewrite(request: Request) -> Response:
        """Rewrite texts into a style."""
        try:
            return Response(await _answer(request, catalog, batcher), media_type="application/json")
        except RetoneError as error:
            raise HTTPException(422, str(error)) from error
        except HTTPException:
            raise
        except Exception as error:
            # Where and of what kind, but not its message, which may quote a user's text.
            note(f"A request failed with {type(error).__name__}:\n{''.join(traceback.format_tb(error.__traceback__))}")
            raise HTTPException(500, "retone failed on this request. The service's log shows where.") from error

    @app.get("/models")
    async def models() -> schema.Models:
        """The models on offer."""
        return schema.Models(catalog.describe())

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the models are open, however busy they are."""
        return {"status": "ok"}

    app.add_route("/health", _fixed(b"", "application/json"), ["HEAD"], include_in_schema=False)
    for path, (name, media_type) in PAGE_FILES.items():
        app.add_route(path, _fixed((PAGE / name).read_bytes(), media_type), include_in_schema=False)
    if key:
        _document_key(app.openapi())
    return app


async def _answer(request: Request, catalog: Catalog, batcher: Batcher) -> bytes:
    asked = schema.parse(await request.body())
    options = asked.options()
    rewriter = catalog.choose(asked.model, options)
    parts: list[bytes] = []
    for texts in turns(asked.texts, options):
        if parts and await request.is_disconnected():
            raise HTTPException(499, "The client left.")
        results = await batcher.rewrite(rewriter, options, texts)
        parts.append(schema.to_json(results if options.alternatives else [best for best, *_ in results])[1:-1])
    return b'{"rewrites":[%b]}' % b",".join(parts)


def _fixed(content: bytes, media_type: str) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(_: Request) -> Response:
        return Response(content, headers=PAGE_HEADERS, media_type=media_type)

    return endpoint


def _document_key(openapi: dict[str, Any]) -> None:
    openapi["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path in openapi["paths"].keys() - PUBLIC:
        for operation in openapi["paths"][path].values():
            operation["security"] = [{"key": []}]
