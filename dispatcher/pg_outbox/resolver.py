"""Looks names up as the system does, in as many threads as there are lookups under way.

A lookup cannot be interrupted, and a dead name server holds it for many seconds. So it shares no
small pool with the others, as it would in asyncio or libcurl, and nothing waits for its thread.
"""

import asyncio
import math
import secrets
import socket
from collections import OrderedDict
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from time import monotonic

from anyio import CapacityLimiter, to_thread

from pg_outbox.failures import SendError, out_of, shortage
from pg_outbox.local_trouble import PATIENCE, SharedCheck, lack_of_files

FRESH_FOR = 10.0  # seconds that an answer is used; the system does not tell its real lifetime
SLOW = 1.0  # seconds after which a lookup has the resolver checked
MOST_NAMES = 10_000  # remembered
MOST_ADDRESSES = 32  # of each family, for one name
NO_SUCH_NAME = {socket.EAI_NONAME, socket.EAI_NODATA}

Answer = list[str] | Exception


def addresses_of(host: str) -> Answer:
    """The two families take turns, so that a broken one does not keep the other waiting."""
    try:
        found = socket.getaddrinfo(host.encode(), None, type=socket.SOCK_STREAM)
    except OSError as error:
        return error
    families: dict[int, list[str]] = {}
    for family, _, _, _, address in found:
        families.setdefault(family, []).append(str(address[0]))
    in_turn = zip_longest(*(each[:MOST_ADDRESSES] for each in families.values()))
    return [address for address in chain(*in_turn) if address]


def is_conclusive(answer: Answer | None) -> bool:
    """Whether a name server has answered. "No such name" is an answer."""
    if isinstance(answer, socket.gaierror):
        return answer.errno in NO_SUCH_NAME
    return isinstance(answer, list)


@dataclass
class Lookup:
    suspect: bool  # the name's last lookup got no answer
    task: asyncio.Task[None] = field(init=False)
    began: float = field(default_factory=monotonic)
    has_thread: bool = False
    answer: Answer | None = None
    fresh_until: float = 0.0


class Resolver:
    def __init__(self, threads: int) -> None:
        self.threads = asyncio.Semaphore(threads)
        self.threads_for_suspects = asyncio.Semaphore(max(1, threads // 2))
        self.unlimited = CapacityLimiter(math.inf)  # anyio's own limit is 40
        self.lookups: OrderedDict[str, Lookup] = OrderedDict()  # the latest of each name
        self.check = SharedCheck(self.ask_for_a_new_name)
        self.last_down = 0.0

    async def resolve(self, host: str, deadline: float, afresh: bool = False) -> list[str]:
        lookup = self.lookups.get(host)
        if lookup is None or (lookup.task.done() and (afresh or lookup.fresh_until < monotonic())):
            lookup = self.start(host, suspect=bool(lookup and not is_conclusive(lookup.answer)))
        if not lookup.task.done():
            await asyncio.wait([lookup.task], timeout=min(SLOW, deadline - monotonic()))
        if not lookup.task.done():
            # Now as well as at the end, by when a resolver that lost this query may be back.
            check = asyncio.create_task(self.check())
            await asyncio.wait([lookup.task], timeout=deadline - monotonic())
            check.cancel()
        if isinstance(lookup.answer, list):
            return lookup.answer
        raise await self.failure(host, lookup)

    def start(self, host: str, suspect: bool) -> Lookup:
        lookup = self.lookups[host] = Lookup(suspect)
        lookup.task = asyncio.create_task(self.run(host, lookup))
        self.lookups.move_to_end(host)
        if len(self.lookups) > MOST_NAMES:
            _, oldest = self.lookups.popitem(last=False)
            if not oldest.has_thread:
                oldest.task.cancel()
        return lookup

    async def run(self, host: str, lookup: Lookup) -> None:
        async with AsyncExitStack() as held:
            if lookup.suspect:
                await held.enter_async_context(self.threads_for_suspects)
            await held.enter_async_context(self.threads)
            lookup.has_thread = True
            lookup.answer = await self.in_thread(host)
        if isinstance(lookup.answer, list):
            lookup.fresh_until = monotonic() + FRESH_FOR

    async def in_thread(self, host: str) -> Answer:
        """An idle thread is used again, since the event loop stands still while one starts."""
        try:
            return await to_thread.run_sync(
                addresses_of, host, abandon_on_cancel=True, limiter=self.unlimited
            )
        except RuntimeError:
            return out_of("threads")

    async def ask_for_a_new_name(self) -> None:
        """No cache has this name and no tenant owns it, so silence is the resolver's fault."""
        asked = asyncio.create_task(self.in_thread(f"{secrets.token_hex(8)}.example.com."))
        await asyncio.wait([asked], timeout=PATIENCE)
        if not (asked.done() and is_conclusive(asked.result())):
            self.last_down = monotonic()

    async def failure(self, host: str, lookup: Lookup) -> SendError:
        answer = lookup.answer
        if isinstance(answer, SendError):
            return SendError(answer.kind, str(answer))
        # With no descriptor to spare, the C library may report that there is no such name.
        if own := shortage(getattr(answer, "errno", None)) or lack_of_files():
            return own
        if not (lookup.has_thread or lookup.suspect):
            return out_of("threads for name lookups")
        if not is_conclusive(answer):
            await self.check()
            if self.last_down >= lookup.began:
                return SendError("local", "the dispatcher's DNS resolver is not answering")
        reason = getattr(answer, "strerror", "no answer in time")
        return SendError("dns", f"cannot resolve {host}: {reason}")
