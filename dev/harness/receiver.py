"""A real HTTP(S) server that records each webhook and answers as it is told to."""

import asyncio
import json
import ssl
import threading
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from harness.listener import Listener
from harness.waiting import PATIENCE, wait_until

Handler = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    path: str
    query: str
    target: str  # The path and query as they were on the wire.
    headers: Mapping[str, str]  # Names match in any case.
    body: bytes
    time: float  # Seconds since the epoch, to compare with the database's clock.

    @property
    def id(self) -> str:
        return self.headers["webhook-id"]

    def json(self) -> Any:
        return json.loads(self.body)


def reply(
    status: int = 200,
    body: bytes | str = b"",
    headers: Mapping[str, str] | None = None,
    *,
    delay: float = 0,
) -> Handler:
    """A handler that gives one fixed answer."""

    async def handler(_: web.BaseRequest) -> web.StreamResponse:
        if delay:
            await asyncio.sleep(delay)
        return web.Response(status=status, body=body, headers=headers)

    return handler


class Gate:
    """A handler that gives its answer only once the test has called `open`."""

    def __init__(self, answer: Handler | None = None) -> None:
        self._answer, self._opened = answer or reply(), threading.Event()

    def open(self) -> None:
        self._opened.set()

    async def __call__(self, request: web.BaseRequest) -> web.StreamResponse:
        await asyncio.to_thread(self._opened.wait, 2 * PATIENCE)
        return await self._answer(request)


async def hang(_: web.BaseRequest) -> web.StreamResponse:
    """A handler that never answers."""
    return await asyncio.Future[web.StreamResponse]()


async def reset(request: web.BaseRequest) -> web.StreamResponse:
    """A handler that cuts the connection instead of answering."""
    if request.transport:
        request.transport.abort()
    return await hang(request)


def raw(start: bytes, *, then: bytes = b"", every: float = 0.001) -> Handler:
    """A handler that writes these bytes, HTTP or not. It hangs up, or repeats `then` for ever."""

    async def handler(request: web.BaseRequest) -> web.StreamResponse:
        transport = request.transport
        assert transport
        transport.write(start)
        while then and not transport.is_closing():
            await asyncio.sleep(every)
            if not transport.get_write_buffer_size():
                transport.write(then)
        transport.close()
        return await hang(request)

    return handler


class Receiver(Listener):
    """Answers 200 until `handler` is replaced or a path is given a `script`.

    A request is recorded before its handler runs. A handler is cancelled when its client leaves.
    """

    def __init__(self, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(tls)
        self.handler: Handler = reply(200)
        self.requests: list[Request] = []
        self.in_flight: Counter[str] = Counter()
        self.peak: Counter[str] = Counter()
        self.connections = 0
        self._scripts: dict[str, list[Handler]] = {}
        self._http: web.Server | None = None

    def url(self, path: str = "/", host: str = "127.0.0.1") -> str:
        return f"{'https' if self._tls else 'http'}://{host}:{self.port}{path}"

    def script(self, path: str, *answers: int | Handler) -> None:
        """Give these statuses or handlers in turn at one path. The last one repeats."""
        self._scripts[path] = [reply(one) if isinstance(one, int) else one for one in answers]

    def at(self, path: str | None) -> list[Request]:
        return [request for request in self.requests if path in (None, request.path)]

    def wait_for(
        self, count: int = 1, path: str | None = None, timeout: float = PATIENCE
    ) -> list[Request]:
        """Wait for at least `count` requests, and return all there are."""
        wait_until(lambda: len(self.at(path)) >= count, timeout, what=f"{count} webhook(s)")
        return self.at(path)

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        request = request.clone(client_max_size=64 << 20)
        path, body = request.path, await request.read()
        script = self._scripts.get(path) or [self.handler]
        handler = script.pop(0) if len(script) > 1 else script[0]
        self.in_flight[path] += 1
        self.peak[path] = max(self.peak[path], self.in_flight[path])
        # Last, since a test that has seen the request may change the script or read the counts.
        line = (request.method, path, request.query_string, request.raw_path)
        self.requests.append(Request(*line, request.headers, body, time.time()))
        try:
            return await handler(request)
        finally:
            self.in_flight[path] -= 1

    def _protocol(self) -> asyncio.BaseProtocol:
        # aiohttp's server can be made only inside its running loop.
        if not self._http:
            self._http = web.Server(self._handle, handler_cancellation=True, access_log=None)
        self.connections += 1
        return self._http()

    def _transports(self) -> list[asyncio.Transport]:
        connections = self._http.connections if self._http else []
        return [connection.transport for connection in connections if connection.transport]
