"""The command `web`. It loads the extra only when it runs."""

from importlib.util import find_spec

from click import IntRange, option

from cayley.cli import parsing as p
from cayley.errors import BadInput
from cayley.notation.families import asking

NEEDED = "starlette", "uvicorn", "matplotlib"


@p.command(
    option(
        "--port", type=IntRange(0, 65535), default=0, metavar="N", help="By default, a free one."
    ),
    p.server,
)
def web(port: int, server: str | None) -> None:
    """Serve a page for this daemon on loopback, until Ctrl-C. The first line is its URL.

    Example: cayley web --port 7300
    """
    if missing := [name for name in NEEDED if not find_spec(name)]:
        raise BadInput(f"the page needs the extra [web]: pip install {' '.join(missing)}")
    from cayley.web import serve

    with p.connect(server) as client, asking(client.directory):
        serve(client, port, lambda url: print(url, flush=True))
