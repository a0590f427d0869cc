"""One page for any daemon, served on loopback. It uses only the public library.

Whoever has its URL can do all that its client can, so every request must bring the token in that.
"""

import secrets
import socket
from collections.abc import Callable

import uvicorn

from cayley import BadInput, Client
from cayley.web.app import application
from cayley.web.guard import Guard

HOST = "127.0.0.1"


def serve(client: Client, port: int, tell: Callable[[str], object]) -> None:
    """Tells the URL once it listens, and goes on until a signal ends it."""
    client.status()
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise BadInput(f"cannot listen on port {port}: {error.strerror}") from None
    with listener:
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        app = Guard(application(client, token), token, port)
        config = uvicorn.Config(
            app, log_level="error", proxy_headers=False, lifespan="off", timeout_graceful_shutdown=1
        )
        tell(f"http://{HOST}:{port}/{token}/")
        uvicorn.Server(config).run([listener])
