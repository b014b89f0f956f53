"""`sender_cpu.py URL CA POLICY COUNT NAMES` prints the sender's CPU microseconds for a request.

It runs the pg_outbox that it finds: this tree's, or the first release's.
"""

import asyncio
import gc
import socket
import sys
import time
from contextlib import AsyncExitStack
from importlib.util import find_spec
from itertools import cycle
from types import SimpleNamespace

import uvloop

from pg_outbox.webhook import WebhookSender

AT_ONCE, WARM_UP = 50, 4
BODY = b'"' + b"x" * 1022 + b'"'


async def make_sender(stack: AsyncExitStack, ca: str) -> WebhookSender:
    if find_spec("pg_outbox.transport"):
        from pg_outbox.limits import Limits
        from pg_outbox.transport import Transport
        from pg_outbox.trust import ca_file

        way_out = Transport(Limits.of_this_process(), stack.enter_context(ca_file(ca)))
        stack.push_async_callback(way_out.aclose)
    else:
        import aiohttp

        from pg_outbox.guard import Guard
        from pg_outbox.settings import tls_context

        way_out = Guard(tls_context(ca), None, aiohttp.AsyncResolver())
        stack.push_async_callback(way_out.close)
    return WebhookSender(way_out, AT_ONCE)


def by_name(url: str, names: int) -> list[str]:
    """The URL under so many host names, which this process then finds on loopback."""
    look_up = socket.getaddrinfo
    socket.getaddrinfo = lambda _, *rest, **named: look_up("127.0.0.1", *rest, **named)
    return [url.replace("127.0.0.1", f"h{n}.bench.example") for n in range(names)]


async def main(url: str, ca: str, policy: str, count: str, names: str) -> None:
    url += "0"
    urls = cycle(by_name(url, int(names)) if int(names) else [url])
    async with AsyncExitStack() as stack:
        sender = await make_sender(stack, ca)
        sender.advise(policy, time.time())

        async def post(times: int) -> None:
            row = SimpleNamespace(message_id="1", secrets="whsec_AAAA", headers=None, options=None)
            for _ in range(times):
                row.url = next(urls)
                if (facts := await sender.send(row, BODY)) != {"code": 204}:
                    raise RuntimeError(facts)

        await asyncio.gather(*(post(WARM_UP + int(names) // AT_ONCE) for _ in range(AT_ONCE)))
        gc.freeze()  # as the dispatcher does
        gc.set_threshold(20_000)
        each, start = max(1, int(count) // AT_ONCE), time.process_time()
        await asyncio.gather(*(post(each) for _ in range(AT_ONCE)))
        print((time.process_time() - start) / (each * AT_ONCE) * 1e6)


uvloop.run(main(*sys.argv[1:]))
