"""Running the application until it is stopped."""

import ipaddress
import signal
import socket
import sys
from contextlib import suppress

from waitress.server import create_server

from modeling.errors import InputError
from tightlink.api import Linker
from tightlink.serving.app import create_app
from tightlink.serving.limits import MAX_BODY_BYTES

THREADS = 16


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).split(" (")[0]
        raise InputError(f"Port {port} on {host} cannot be used ({cause}); see --port and --host.") from error


def serve(listener: socket.socket, linker: Linker, token: str | None) -> None:
    # The indexes are built on first use, which the first request should not wait for.
    linker.find("a")
    linker.link("a", [(0, 1)])
    # Waitress refuses in plain text, so it is left only the bodies that are too large to be worth reading.
    server = create_server(
        create_app(linker, token),
        sockets=[listener],
        threads=THREADS,
        max_request_body_size=4 * MAX_BODY_BYTES,
    )
    host, port = listener.getsockname()[:2]
    if token is None and not ipaddress.ip_address(host).is_loopback:
        print("Anyone who can reach this port can use the linker; see --token.", file=sys.stderr)
    address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        print(f"The linker is at {address}/ and links what is posted to {address}/link")
        print(f"In OpenRefine, add the service {address}/reconcile{'?token=YOUR_TOKEN' if token else ''}")
        print("Press Ctrl-C to stop.", flush=True)
        server.run()
