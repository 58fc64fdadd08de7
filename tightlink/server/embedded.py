"""The whole app in one command."""

import errno
import signal
import socket
import threading
import webbrowser
from contextlib import suppress

from django.conf import settings
from django.urls import reverse
from waitress.server import create_server

from annotator.demo.services import create_demo_once
from annotator.projects.accounts import create_setup_token
from annotator.wsgi import application
from modeling.errors import InputError
from tightlink.server.database import migrate
from tightlink.server.supervisor import supervised_workers

HOST = "127.0.0.1"
THREADS = 8


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = "is already in use" if error.errno == errno.EADDRINUSE else "is not open to this user"
        raise InputError(f"Port {port} {cause}; choose another with --port.") from error


def run_server(port: int, *, demo: bool, open_browser: bool) -> None:
    listener = _listen(port)
    migrate()
    if demo:
        create_demo_once()
    # Waitress reads a whole body before Django sees it, so it is the one that can refuse a huge one quickly.
    server = create_server(
        application,
        sockets=[listener],
        threads=THREADS,
        max_request_body_size=settings.MAX_UPLOAD_BYTES + 2**20,
        clear_untrusted_proxy_headers=not settings.PROXIES,
    )
    address = f"http://{HOST}:{listener.getsockname()[1]}"
    token = create_setup_token()
    first_page = address + (reverse("first-admin", args=[token]) if token else "/")

    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), supervised_workers():
        print(f"Tightlink is at {address}/ and keeps its data in {settings.DATA_DIR}")
        if token:
            print(f"Create the first admin with this one-use link: {first_page}")
        print("Press Ctrl-C to stop.", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(first_page,), daemon=True).start()
        server.run()
