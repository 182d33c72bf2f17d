"""The `serve` command."""

import os
from typing import Annotated

from typer import Option

from retone.cli.shared import Device
from retone.errors import needs_extra


def serve(
    model: Annotated[
        list[str] | None, Option(help="A folder or a built-in name. Repeat it for more. By default, all built-in ones.")
    ] = None,
    host: Annotated[str, Option(help="The address to listen on. Beyond loopback, set RETONE_API_KEY.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
    device: Device = "auto",
) -> None:
    """Serve models over HTTP, with a page to try them on."""
    with needs_extra("serve", "Serving"):
        from retone.server.launch import launch

    launch(model or [], host, port, os.environ.get("RETONE_API_KEY", "").strip(), device)
