"""Lets in only the page's own requests."""

from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


class Guard:
    """`Host` tells a name that was rebound to loopback, and `Origin` another site's request."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        fault = self._fault(scope)
        await (PlainTextResponse(fault, 403) if fault else self._app)(scope, receive, guarded)

    def _fault(self, scope: Scope) -> str | None:
        headers, token = Headers(scope=scope), scope["path"][1:].partition("/")[0]
        if (host := headers.get("host")) not in self._hosts:
            return "This page answers only to its own address on loopback."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return "This page answers no other site."
        if not compare_digest(token.encode(errors="replace"), self._token):
            return "Open the whole URL that `cayley web` printed."
        return None
