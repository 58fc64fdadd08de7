"""The command that serves one bundle."""

from typing import Annotated

from typer import Option

from tightlink.api import load
from tightlink.cli import options


def serve_linker(
    bundle: options.BundlePath,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8001,
    host: Annotated[str, Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    token: Annotated[
        str | None, Option(envvar="TIGHTLINK_LINKER_TOKEN", help="A secret that each request must carry.")
    ] = None,
    encoder: options.BundleEncoder = "",
    device: options.Device = "auto",
) -> None:
    """Serve a bundle over HTTP, to programs and to OpenRefine."""
    from tightlink.serving import access, server

    if token is not None:
        access.check_token(token)
    with server.listen(host, port) as listener:
        server.serve(listener, load(bundle, encoder=encoder, device=device), token)
